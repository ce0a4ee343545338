package suggest

import "testing"

func TestHintNamesANearWordOrListsTheChoices(t *testing.T) {
	keys := []string{"metrics", "cool_to", "runs"}
	for word, want := range map[string]string{
		"metrcs":  `; did you mean "metrics"?`,
		"Cool-To": `; did you mean "cool_to"?`,
		"rnus":    `; did you mean "runs"?`,
		"x":       "; choose from metrics, cool_to, runs",
	} {
		if got := Hint(word, keys); got != want {
			t.Errorf("Hint(%q) = %q, want %q", word, got, want)
		}
	}
}
