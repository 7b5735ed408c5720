// Package botfray speaks to Botfray's stdio bridge. docs/languages.md describes it.
package botfray

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand"
	"os"
	"strconv"
)

type Action = int64

// Resign gives up the match, if Act returns it.
const Resign Action = math.MinInt64

// One more than the engine keeps, so that it notices the excess and says so in the log.
const mostMarksSent = 301

// A Bot may also have the methods Start(JSON) and End(JSON), which take those messages of
// bot.proto, and WantsDescribedActions() bool. Without described actions, turns are smaller.
type Bot interface {
	Act(turn *Turn) Action
}

// A Turn is one decision, as a bot sees it.
type Turn struct {
	Message      JSON // a Turn of bot.proto
	Seat         int
	LegalActions []Action
	Observation  JSON
	Events       []JSON
	TimeLeft     float64    // in seconds
	Random       *rand.Rand // seeded for this seat: use only this, and your play can be repeated
	Note         string     // shown beside this move in the viewer, to you alone
	marks        []map[string]string
	params       JSON
	rules        *rulesServer
}

// Param returns a parameter of bot.toml, with the value that it has in this match.
func (turn *Turn) Param(name string) JSON {
	if !turn.params.Has(name) {
		panic(fmt.Sprintf("There is no parameter %s. Declare it in bot.toml.", name))
	}
	return turn.params.Get(name)
}

// Text returns the recent events, what this seat knows, and each legal action by its number.
func (turn *Turn) Text() (text string) {
	turn.rules.call(&text, "turn_text")
	return text
}

// SampleState returns a whole state that agrees with all that this seat has seen. The rest is drawn
// at random.
func (turn *Turn) SampleState() *State { return newState(turn.rules, "sample") }

// Playouts plays that many fresh samples to their ends with random actions.
func (turn *Turn) Playouts(count int) (results Playouts) {
	turn.rules.call(&results, "playouts", count)
	return results
}

// PlayoutsAfter is as Playouts, but this seat plays the action first.
func (turn *Turn) PlayoutsAfter(count int, action Action) (results Playouts) {
	turn.rules.call(&results, "playouts", count, action)
	return results
}

// Mark draws on a square at this move, for you alone. The place is its name or its number. The
// label and the colour may be empty.
func (turn *Turn) Mark(place any, label, colour string) {
	if len(turn.marks) < mostMarksSent {
		turn.marks = append(turn.marks, map[string]string{
			"place":  fmt.Sprintf("%.16s", fmt.Sprint(place)),
			"label":  fmt.Sprintf("%.16s", label),
			"colour": fmt.Sprintf("%.16s", colour),
		})
	}
}

func (turn *Turn) Describe(action Action) string { return turn.described(action).Get("text").Text() }

func (turn *Turn) Detail(action Action) JSON { return turn.described(action).Get("detail") }

func (turn *Turn) described(action Action) JSON {
	for index, legal := range turn.LegalActions {
		if legal == action {
			return turn.Message.Get("described_actions").At(index)
		}
	}
	panic(fmt.Sprintf("Action %d is not legal now.", action))
}

// Run plays the seat that this process was started for. Load your tables first: start-up has its
// own time budget.
func Run(bot Bot) {
	// Messages keep the real standard output, and the bot's own prints go to its log.
	output, input := json.NewEncoder(os.Stdout), json.NewDecoder(os.Stdin)
	os.Stdout = os.Stderr
	send := func(kind string, fields map[string]any) {
		if err := output.Encode(map[string]any{kind: fields}); err != nil {
			panic(err)
		}
	}
	chooser, chooses := bot.(interface{ WantsDescribedActions() bool })
	send("hello", map[string]any{"described_actions": !chooses || chooser.WantsDescribedActions()})

	seat, random := 0, rand.New(rand.NewSource(0))
	params, rules := JSON{}, &rulesServer{}
	for {
		var line json.RawMessage
		if err := input.Decode(&line); err == io.EOF {
			return
		} else if err != nil {
			panic(err)
		}
		var message JSON
		if err := json.Unmarshal(line, &message.Value); err != nil {
			panic(err)
		}
		switch {
		case message.Has("start"):
			start := message.Get("start")
			seed, _ := strconv.ParseUint(start.Get("bot_seed").Text(), 10, 64)
			random.Seed(int64(seed))
			seat, params = start.Get("seat").Int(), start.Get("params")
			rules.beginMatch(line)
			if starter, ok := bot.(interface{ Start(JSON) }); ok {
				starter.Start(start)
			}
		case message.Has("turn"):
			rules.beginTurn(line)
			turn := newTurn(message.Get("turn"), seat, random)
			turn.params, turn.rules = params, rules
			send(answer(bot, turn))
		case message.Has("end"):
			if ender, ok := bot.(interface{ End(JSON) }); ok {
				ender.End(message.Get("end"))
			}
		}
	}
}

func newTurn(message JSON, seat int, random *rand.Rand) *Turn {
	turn := &Turn{
		Message:     message,
		Seat:        seat,
		Observation: message.Get("observation"),
		Events:      message.Get("events").Items(),
		TimeLeft:    message.Get("time_left_ms").Number() / 1000,
		Random:      random,
	}
	for _, action := range message.Get("legal_actions").Items() {
		turn.LegalActions = append(turn.LegalActions, Action(action.Number()))
	}
	return turn
}

// answer returns the kind and the fields of the bot's reply to a turn.
func answer(bot Bot, turn *Turn) (string, map[string]any) {
	action := bot.Act(turn)
	fields := map[string]any{
		"turn_id": turn.Message.Get("id").Int(),
		"note":    fmt.Sprintf("%.1000s", turn.Note),
		"marks":   turn.marks,
	}
	if action == Resign {
		return "resignation", fields
	}
	fields["action"] = action
	return "move", fields
}
