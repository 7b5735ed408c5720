package botfray

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"sync"
)

// A rulesServer starts the rules server as a child of the bot, and calls it through pipes.
type rulesServer struct {
	lock    sync.Mutex
	calls   *json.Encoder
	answers *json.Decoder
	// The bridge's lines are kept until a call needs them, so a bot that makes none pays nothing.
	unsentStart, unsentTurn json.RawMessage
}

func (server *rulesServer) beginMatch(line json.RawMessage) {
	server.lock.Lock()
	defer server.lock.Unlock()
	server.unsentStart, server.unsentTurn = line, nil
}

func (server *rulesServer) beginTurn(line json.RawMessage) {
	server.lock.Lock()
	defer server.lock.Unlock()
	server.unsentTurn = line
}

// call decodes a call's result into what result points to. It panics if the call is refused.
func (server *rulesServer) call(result any, call ...any) {
	server.lock.Lock()
	defer server.lock.Unlock()
	if server.calls == nil {
		server.launch()
	}
	unsent := []json.RawMessage{server.unsentStart, server.unsentTurn}
	server.unsentStart, server.unsentTurn = nil, nil
	for _, line := range unsent {
		if line != nil {
			server.request(nil, "message", line)
		}
	}
	server.request(result, call...)
}

func (server *rulesServer) launch() {
	python := os.Getenv("BOTFRAY_PYTHON")
	if python == "" {
		panic("BOTFRAY_PYTHON is not set. Start the bot with a current Botfray.")
	}
	command := exec.Command(python, "-P", "-m", "botfray.sdk.rules_server")
	command.Stderr = os.Stderr
	require := func(err error) {
		if err != nil {
			panic(fmt.Sprint("The rules server could not be started: ", err))
		}
	}
	calls, err := command.StdinPipe()
	require(err)
	answers, err := command.StdoutPipe()
	require(err)
	require(command.Start())
	server.calls, server.answers = json.NewEncoder(calls), json.NewDecoder(answers)
}

func (server *rulesServer) request(result any, call ...any) {
	answer := struct {
		Result any
		Error  *string
	}{Result: result}
	if server.calls.Encode(call) != nil || server.answers.Decode(&answer) != nil {
		panic("The rules server has stopped. The bot's log may say why.")
	}
	if answer.Error != nil {
		panic(*answer.Error)
	}
}
