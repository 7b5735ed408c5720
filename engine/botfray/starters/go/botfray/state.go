package botfray

// A viewer is a seat, or one of these.
const (
	Spectator  = -1
	Everything = -2
)

// An Outcome is how a match ended, by seat. The best rank is 1.
type Outcome struct {
	Ranks, Scores []int
	Reason        string
}

// Playouts holds the results of a batch of playouts. Points and Scores are means, by seat.
type Playouts struct {
	Count, Decisions int
	Points, Scores   []float64
}

// A State is a whole match in progress, which the rules server holds until Free or the next match.
// docs/rules-in-any-language.md describes it.
type State struct {
	server *rulesServer
	number int64
	latest *stateStatus // nil once it is freed
}

type stateStatus struct {
	State        int64
	ToAct        []int      `json:"to_act"`
	LegalActions [][]Action `json:"legal_actions"`
	Outcome      *Outcome
}

// newState makes a call that gives a state.
func newState(server *rulesServer, call ...any) *State {
	var status stateStatus
	server.call(&status, call...)
	return &State{server, status.State, &status}
}

// ToAct returns the seats that are due. There are none when the match is over.
func (state *State) ToAct() []int { return append([]int(nil), state.status().ToAct...) }

// LegalActions is empty for a seat that is not due.
func (state *State) LegalActions(seat int) []Action {
	if bySeat := state.status().LegalActions; 0 <= seat && seat < len(bySeat) {
		return append([]Action(nil), bySeat[seat]...)
	}
	return nil
}

// Outcome is nil until the match is over.
func (state *State) Outcome() *Outcome { return state.status().Outcome }

// Apply plays the action, and then all forced ones. An illegal one panics and changes nothing.
func (state *State) Apply(seat int, action Action) {
	state.latest = newState(state.server, "apply", state.number, seat, action).latest
}

func (state *State) Clone() *State { return newState(state.server, "clone", state.number) }

func (state *State) Observe(viewer int) (observation JSON) {
	state.server.call(&observation.Value, "observe", state.number, viewer)
	return observation
}

func (state *State) Text(viewer int) (text string) {
	state.server.call(&text, "text", state.number, viewer)
	return text
}

func (state *State) Describe(seat int, action Action) (text string) {
	state.server.call(&text, "describe", state.number, seat, action)
	return text
}

func (state *State) Detail(seat int, action Action) (detail JSON) {
	state.server.call(&detail.Value, "detail", state.number, seat, action)
	return detail
}

// Playouts plays that many clones to their ends with random actions.
func (state *State) Playouts(count int) (results Playouts) {
	state.server.call(&results, "playouts", count, nil, state.number)
	return results
}

func (state *State) Free() {
	state.latest = nil
	state.server.call(nil, "free", state.number)
}

func (state *State) status() *stateStatus {
	if state.latest == nil {
		panic("This state has been freed.")
	}
	return state.latest
}
