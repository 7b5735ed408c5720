// A bot to start from. It plays any game: it likes to attack, dislikes passing, and is otherwise
// random. Your game's page on the site gives the rules and the observation's fields.
//
// fmt.Println(turn.Observation) shows what the bot sees, with: botfray play ... --logs
package main

import (
	"strings"

	"bot/botfray"
)

type myBot struct{}

// Act returns one of turn.LegalActions.
func (myBot) Act(turn *botfray.Turn) botfray.Action {
	best, bestAppeal := turn.LegalActions[0], -1.0
	for _, action := range turn.LegalActions {
		if appeal := value(turn.Detail(action)) + turn.Random.Float64(); appeal > bestAppeal {
			best, bestAppeal = action, appeal
		}
	}
	turn.Note = "I chose: " + turn.Describe(best)
	return best
}

func value(detail botfray.JSON) float64 {
	kind := detail.Get("kind").Text()
	for _, word := range []string{"ATTACK", "CAPTURE", "KILL", "SHOOT"} {
		if strings.Contains(kind, word) {
			return 2
		}
	}
	if kind == "KIND_PASS" || strings.HasPrefix(kind, "KIND_END_") {
		return 0.5
	}
	return 1
}

func main() {
	botfray.Run(myBot{})
}
