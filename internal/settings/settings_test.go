package settings

import (
	"flag"
	"fmt"
	"math"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

type Loss interface{ loss() }

type (
	Softmax     struct{}
	BPRMax      struct{ Penalty float32 }
	Temperature float64
	Mixture     struct{ Parts []Loss }
)

func (Softmax) loss()     {}
func (BPRMax) loss()      {}
func (Temperature) loss() {}
func (*Mixture) loss()    {}

type Activation func(float64) float64

func init() {
	Register[Loss](Softmax{}, BPRMax{Penalty: 1}, Temperature(1), &Mixture{})
	Register[Activation](math.Tanh, math.Erf)
}

type Training struct {
	Epochs  int
	Dropout float64 // hidden by the model's
	Budget  time.Duration
}

type model struct {
	Training
	Dropout    float64
	Positions  bool
	Loss       Loss
	Negatives  struct{ Count uint8 }
	Activation Activation
	Hidden     []int
	Fields     []string
	Weights    map[string]float64
	Label      *string
	secret     []int
}

func newModel() *model {
	return &model{
		Training: Training{Epochs: 200, Budget: time.Minute}, Dropout: 0.2, Loss: BPRMax{0.1}, Activation: math.Tanh,
		Hidden: []int{64, 32}, Weights: map[string]float64{"view": 1, "buy": 4}, secret: []int{7},
	}
}

func listing(model any) string {
	parts, volatile := Flatten(model)
	var text strings.Builder
	for _, part := range parts {
		fmt.Fprintf(&text, "%s=%s\n", part.Name, part.Value)
	}
	return text.String() + volatile
}

func TestFlattenListsEveryField(t *testing.T) {
	const want = `Epochs=200
Training.Dropout=0
Budget=1m0s
Dropout=0.2
Positions=false
Loss=bprmax
Loss.Penalty=0.1
Negatives.Count=0
Activation=math.Tanh
Hidden=[64, 32]
Fields=none
Weights=map
Weights."buy"=4
Weights."view"=1
Label=none
secret=[7]
`
	for _, m := range []any{newModel(), *newModel()} {
		if got := listing(m); got != want {
			t.Errorf("got\n%s", got)
		}
	}
}

func TestFlattenNamesWhatItCannotCompare(t *testing.T) {
	type node struct{ Left, Right *node }
	loop := &node{}
	loop.Left, loop.Right = loop, loop
	for field, m := range map[string]any{"Feed": struct{ Feed chan int }{make(chan int)}, "Left": loop} {
		if _, volatile := Flatten(m); !strings.Contains(volatile, field) {
			t.Errorf("%s: %q", field, volatile)
		}
	}
	if copied := Clone(loop); copied == loop || copied.Left != copied {
		t.Error("the copy of a loop is not a loop of its own")
	}
}

func TestSetTakesWhatPeopleType(t *testing.T) {
	for assignments, want := range map[string]string{
		"dropout= .5":                       "\nDropout=0.5",
		"training.DROPOUT=1e-1":             "Training.Dropout=0.1",
		"EPOCHS=Auto":                       "Epochs=-1",
		"epochs=010":                        "Epochs=10",
		"positions=Yes":                     "Positions=true",
		"budget=90s":                        "Budget=1m30s",
		"negatives.count=100":               "Negatives.Count=100",
		"Loss=Softmax":                      "Loss=softmax\nNegatives",
		"loss=softmax;loss=bprmax":          "Loss.Penalty=1",
		"loss.penalty=3;loss=bprmax":        "Loss.Penalty=3",
		"loss=temperature;loss.value=0.5":   "Loss.Value=0.5",
		"loss=none":                         "Loss=none",
		"activation=erf":                    "Activation=math.Erf",
		"hidden=8,4, 2":                     "Hidden=[8, 4, 2]",
		"hidden.1=16":                       "Hidden=[64, 16]",
		`fields=user, "a,b"`:                `Fields=["user", "a,b"]`,
		"weights.cart=2":                    `Weights."cart"=2`,
		"loss=mixture;loss.parts=list of 1": "Loss.Parts.0=none",
		`label="none"`:                      `Label="none"`,
	} {
		m := newModel()
		for assignment := range strings.SplitSeq(assignments, ";") {
			path, text, _ := strings.Cut(assignment, "=")
			if err := Set(m, path, text); err != nil {
				t.Error(err)
			}
		}
		if got := listing(m); !strings.Contains(got, want) {
			t.Errorf("%s gave\n%s", assignments, got)
		}
	}
}

func TestSetExplainsAMistakeAndChangesNothing(t *testing.T) {
	for assignment, want := range map[string]string{
		"Droput=0.1":          `there is no setting "Droput"; the settings are Epochs, Training.Dropout, Budget, Dropout, Positions, Loss, Negatives, Activation, Hidden, Fields, Weights, Label`,
		"loss.margin=1":       `there is no setting "Loss.margin"; the settings are Loss.Penalty`,
		"dropout.rate=1":      `there is no setting "Dropout.rate"; Dropout has no settings inside it`,
		"dropout=0,5":         `Dropout takes a number such as 0.5, not "0,5"`,
		"dropout=NaN":         `Dropout takes a number such as 0.5, not "NaN"`,
		"epochs=1.5":          `Epochs takes a whole number, not "1.5"`,
		"negatives.count=300": `Negatives.Count takes a whole number from 0 up that fits its type, not "300"`,
		"negatives=3":         `Negatives is a group of settings; set one of Negatives.Count`,
		"positions=":          `Positions takes true or false, not ""`,
		"loss=hinge":          `Loss takes one of bprmax, mixture, softmax, temperature, not "hinge"`,
		"hidden=8,x":          `Hidden takes a list with commas, each item a whole number, not "8,x"`,
		"hidden.2=1":          `Hidden has no item "2"; it has 2, numbered from 0`,
		"weights.cart=x":      `Weights.cart takes a number such as 0.5, not "x"`,
	} {
		m := newModel()
		path, text, _ := strings.Cut(assignment, "=")
		if err := Set(m, path, text); err == nil || err.Error() != want {
			t.Errorf("%s: %v", assignment, err)
		}
		if listing(m) != listing(newModel()) {
			t.Errorf("%s changed the model", assignment)
		}
	}
}

func TestSettingEveryPartRestoresTheModel(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	word := rapid.OneOf(rapid.StringOfN(rapid.RuneFrom([]rune("a .,\"[]\\'`")), 0, 4, -1), rapid.SampledFrom([]string{"none", "None", " none", "auto"}))
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.Float32().Draw(t, "number")
		saved := &model{
			Training: rapid.Make[Training]().Draw(t, "training"),
			Dropout:  rapid.Float64().Draw(t, "dropout"),
			Loss:     rapid.SampledFrom([]Loss{nil, Softmax{}, Temperature(number), &Mixture{[]Loss{BPRMax{number}, nil}}}).Draw(t, "loss"),
			Hidden:   rapid.SliceOf(rapid.Int()).Draw(t, "hidden"),
			Fields:   rapid.SliceOf(word).Draw(t, "fields"),
			Weights:  rapid.MapOf(word, rapid.Float64()).Draw(t, "weights"),
			Label:    rapid.Ptr(word, true).Draw(t, "label"),
			secret:   rapid.SliceOf(rapid.Int()).Draw(t, "secret"),
		}
		loaded := newModel()
		parts, _ := Flatten(saved)
		for _, part := range parts {
			if err := Set(loaded, part.Name, part.Value); err != nil {
				t.Fatal(err)
			}
		}
		if !reflect.DeepEqual(loaded, saved) {
			t.Fatalf("saved\n%sloaded\n%s", listing(saved), listing(loaded))
		}
	})
}

func TestCloneSharesNothingThatCanChange(t *testing.T) {
	original, mixture, label := newModel(), &Mixture{[]Loss{Softmax{}}}, "before"
	original.Loss, original.Label = mixture, &label
	want := listing(original)
	copied := Clone[any](original)
	original.Epochs, original.Hidden[0], original.Weights["buy"], original.secret[0] = 0, 0, 0, 0
	mixture.Parts[0], label = nil, "after"
	if got := listing(copied); got != want {
		t.Errorf("the copy became\n%s", got)
	}
}

func TestSetReachesAModelBehindAnInterface(t *testing.T) {
	for _, loss := range []Loss{BPRMax{}, &BPRMax{}} {
		if err := Set(&loss, "penalty", "2"); err != nil || listing(loss) != "Penalty=2\n" {
			t.Errorf("got %s, %v", listing(loss), err)
		}
	}
}
