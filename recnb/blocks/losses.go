package blocks

import (
	. "github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/model"
)

// Scores is what a ranking loss sees.
type Scores struct {
	Positive *Node // [Q]: each query's score for its target
	Negative *Node // [Q, K]: its scores for the negatives
	Allowed  *Node // [Q, K] bool: false where a negative does not count, such as the target itself
}

// Loss is a ranking loss. Any struct with this method is one, a notebook's too.
type Loss interface {
	// PerQuery returns each query's loss: [Q].
	PerQuery(s Scores) *Node
}

// CrossEntropy is the listwise loss: a softmax over the target and the negatives.
type CrossEntropy struct{}

// PerQuery is -log softmax(target), written as softplus(logsumexp(negatives) - positive).
func (CrossEntropy) PerQuery(s Scores) *Node {
	return softplus(Sub(logSumExp(hide(s.Negative, s.Allowed)), s.Positive))
}

// Binary is the pointwise loss: the target is a yes and each negative a no.
type Binary struct {
	// Summed weighs each negative as much as the target. Otherwise all of them together weigh as much.
	Summed bool
}

// PerQuery is -log σ(positive) - log(1 - σ(negative)).
func (b Binary) PerQuery(s Scores) *Node {
	if b.Summed {
		return Add(softplus(Neg(s.Positive)), MaskedReduceSum(softplus(s.Negative), s.Allowed, 1))
	}
	return Add(softplus(Neg(s.Positive)), s.mean(softplus(s.Negative)))
}

// BPR is the pairwise loss: the target should outscore each negative.
type BPR struct{}

// PerQuery is the mean of -log σ(positive - negative).
func (BPR) PerQuery(s Scores) *Node { return s.mean(softplus(s.excess())) }

// TOP1 is a smooth count of the negatives that outscore the target, plus a pull of their scores to 0.
type TOP1 struct {
	Tanh bool // scores pass through tanh first
}

// PerQuery is the mean of σ(negative - positive) + σ(negative²).
func (t TOP1) PerQuery(s Scores) *Node {
	if t.Tanh {
		s = s.through(Tanh)
	}
	return s.mean(s.top1())
}

// TOP1Max is TOP1 with the hardest negatives weighted most.
type TOP1Max struct{}

// PerQuery weighs TOP1's terms by a softmax over the negatives.
func (TOP1Max) PerQuery(s Scores) *Node { return s.hardest(s.top1()) }

// BPRMax is BPR with the hardest negatives weighted most.
type BPRMax struct {
	Penalty float64 // on the squared scores of the negatives
	ELU     float64 // if above 0, scores pass through an ELU with this floor first
}

// PerQuery is -log Σ w σ(positive - negative) + Penalty Σ w negative², where w is a softmax over the negatives.
func (b BPRMax) PerQuery(s Scores) *Node {
	if b.ELU > 0 {
		s = s.through(func(x *Node) *Node { return Where(IsPositive(x), x, MulScalar(Expm1(MinScalar(x, 0)), b.ELU)) })
	}
	// The sum is taken in logarithms, so that it cannot underflow to 0.
	negative := hide(s.Negative, s.Allowed)
	ranking := Sub(logSumExp(negative), logSumExp(Sub(negative, softplus(s.excess()))))
	return Add(ranking, MulScalar(s.hardest(Square(s.Negative)), b.Penalty))
}

// through applies a rising function to all scores, which changes the loss but no ranking.
func (s Scores) through(activate func(*Node) *Node) Scores {
	return Scores{activate(s.Positive), activate(s.Negative), s.Allowed}
}

// excess is how far each negative outscores the target: [Q, K].
func (s Scores) excess() *Node { return Sub(s.Negative, InsertAxes(s.Positive, 1)) }

func (s Scores) top1() *Node { return Add(Sigmoid(s.excess()), Sigmoid(Square(s.Negative))) }

// mean averages [Q, K] over the allowed negatives, and is 0 where there is none.
func (s Scores) mean(terms *Node) *Node {
	count := ReduceSum(ConvertDType(s.Allowed, terms.DType()), 1)
	return Div(MaskedReduceSum(terms, s.Allowed, 1), MaxScalar(count, 1))
}

// hardest averages [Q, K] with a softmax over the allowed negatives' scores as weights.
func (s Scores) hardest(terms *Node) *Node {
	return MaskedReduceSum(Mul(softmaxOver(s.Negative, s.Allowed), terms), s.Allowed, 1)
}

// logSumExp reduces [Q, K] to [Q].
func logSumExp(x *Node) *Node {
	top := StopGradient(ReduceMax(x, 1))
	return Add(top, Log(ReduceSum(Exp(Sub(x, InsertAxes(top, 1))), 1)))
}

// softplus is log(1 + eˣ), with a finite value and the exact gradient at any x.
func softplus(x *Node) *Node {
	top := StopGradient(MaxScalar(x, 0))
	return Add(top, Log(Add(Exp(Neg(top)), Exp(Sub(x, top)))))
}

// LogLoss is the binary cross-entropy of each logit, given labels of 1 or 0 in the same shape.
func LogLoss(logits, labels *Node) *Node { return Sub(softplus(logits), Mul(logits, labels)) }

// AddLoss adds a scalar to the loss that the graph is trained on.
func AddLoss(loss *Node) { model.SetGraphParam(loss.Graph(), lossesHook, WithAddedLosses(loss)) }

// WithAddedLosses returns loss plus all that AddLoss was given. recnb's trainer calls it.
func WithAddedLosses(loss *Node) *Node {
	if added, ok := hook[*Node](loss.Graph(), lossesHook); ok {
		return Add(loss, added)
	}
	return loss
}
