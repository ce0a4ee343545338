package result

// Verdict is the outcome of a comparison, in plain words.
type Verdict string

// The verdicts.
const (
	Improved     Verdict = "improved"
	Regressed    Verdict = "regressed"
	Changed      Verdict = "changed" // significant, but no direction is known
	Same         Verdict = "same"    // shown to be smaller than the margin
	Inconclusive Verdict = "inconclusive"
)

// Side is one of the two things compared.
type Side struct {
	Label string `json:"label"`
	Mean  Number `json:"mean"`
	Runs  int    `json:"runs"`
}

// Comparison judges one case and metric. Its Params are those of the new side.
type Comparison struct {
	Case
	Metric    string    `json:"metric"`
	Unit      string    `json:"unit"`
	Better    Direction `json:"better"`
	By        *string   `json:"by"`
	Base      Side      `json:"base"`
	New       Side      `json:"new"`
	ChangePct Number    `json:"change_pct"`
	CIPct     *Interval `json:"ci_pct"`
	MarginPct float64   `json:"margin_pct"`
	P         Number    `json:"p"`
	Paired    bool      `json:"paired"`
	Verdict   Verdict   `json:"verdict"`
	Notes     Notes     `json:"notes"`
}
