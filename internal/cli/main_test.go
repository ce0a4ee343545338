package cli_test

import (
	"testing"

	"steadybench/internal/clitest"
)

func TestMain(m *testing.M) { clitest.Main(m) }
