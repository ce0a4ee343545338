package suite

import _ "embed" // for the starter suite

// Starter is a commented suite to begin with.
//
//go:embed starter.yaml
var Starter string
