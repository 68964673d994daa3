package api

import (
	"time"

	"code-browser/lib/wire"
)

// The limits of questions for the user.
const (
	// MaxQuestions is how many may wait at once.
	MaxQuestions = 16
	// MaxQuestion bounds all the text of one, in bytes.
	MaxQuestion = 512 << 10
)

// The supervisor's methods for the questions that an agent's tools put to the user.
var (
	// AskQuestion waits until a window has answered a question, the question has expired, or no window is left to show it.
	// Cancelling the call withdraws the question.
	AskQuestion = wire.Unary[Question, Asked]{Name: "cb.ask"}
	// WatchQuestions sends the questions that wait, at once and whenever they change. Its caller counts as a window.
	WatchQuestions = wire.Stream[wire.None, Questions, wire.None]{Name: "cb.questions"}
	// AnswerQuestion settles a question. It fails as NotFound if that no longer waits.
	AnswerQuestion = wire.Unary[AnswerQuestionParams, wire.None]{Name: "cb.answer"}
)

// A Question asks whether an agent may do one thing, once. All of its text is foreign.
type Question struct {
	// ID is the supervisor's to set.
	ID string `json:"id,omitempty"`
	// Agent is what the asker calls itself, and Action what it wants to do, as in "run a command".
	Agent  string `json:"agent"`
	Action string `json:"action"`
	// Text is exactly what would be run or sent, and Facts say where.
	Text  string `json:"text,omitempty"`
	Facts []Fact `json:"facts,omitempty"`
	// Expires is when no answer counts as no.
	Expires time.Time `json:"expires"`
}

// A Fact is one named part of a question.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Size returns what MaxQuestion bounds.
func (q Question) Size() int {
	const perFact = 24 // what JSON adds
	size := len(q.Agent) + len(q.Action) + len(q.Text)
	for _, fact := range q.Facts {
		size += perFact + len(fact.Name) + len(fact.Value)
	}
	return size
}

// Questions is what waits for the user.
type Questions struct {
	// First is the one that has waited longest, and nil if none waits. Waiting counts it and those behind it.
	First   *Question `json:"first,omitempty"`
	Waiting int       `json:"waiting"`
}

// A QuestionOutcome is what became of a question. Only QuestionAllowed is a yes.
type QuestionOutcome string

// The outcomes.
const (
	QuestionAllowed    QuestionOutcome = "allowed"
	QuestionRefused    QuestionOutcome = "refused"
	QuestionUnanswered QuestionOutcome = "unanswered"
	QuestionUnattended QuestionOutcome = "unattended" // no window is open
)

// Asked ends AskQuestion.
type Asked struct {
	Outcome QuestionOutcome `json:"outcome"`
}

// AnswerQuestionParams are the parameters of AnswerQuestion.
type AnswerQuestionParams struct {
	ID  string `json:"id"`
	Yes bool   `json:"yes"`
}
