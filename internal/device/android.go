package device

import (
	"context"
	"regexp"
	"strconv"

	"steadybench/internal/lazy"
	"steadybench/internal/target"
)

const supplyDir = "/sys/class/power_supply/"

var batteryPatterns = []string{supplyDir + "battery/capacity", supplyDir + "BAT*/capacity"}

var (
	thermalStatusLine = lazy.Regexp(`(?m)^Thermal Status: (\d+)`)
	batteryLevelLine  = lazy.Regexp(`(?m)^\s*level: (\d+)`)
)

// Where the answers of Android's services go among the files that were read.
const (
	thermalStatusKey = "dumpsys thermalservice"
	batteryLevelKey  = "dumpsys battery"
)

// androidServices asks Android for what its files do not tell an ordinary user.
type androidServices struct {
	script  string // empty where there are no such services
	battery string // the key of the battery's level in a reading
}

func newAndroidServices(files sysfs, hasDumpsys bool) androidServices {
	a := androidServices{battery: batteryLevelKey}
	if supplies := files.between(supplyDir, "/capacity"); supplies != nil {
		a.battery = supplyDir + supplies[0] + "/capacity"
	}
	if hasDumpsys {
		a.script = thermalStatusKey
		if a.battery == batteryLevelKey {
			a.script += "; " + batteryLevelKey
		}
	}
	return a
}

// paths lists the files to read with the other sensors.
func (a androidServices) paths() []string {
	if a.battery == batteryLevelKey {
		return nil
	}
	return []string{a.battery}
}

// read adds the services' answers to a reading.
func (a androidServices) read(ctx context.Context, t target.Inspector, reading sysfs) error {
	if a.script == "" {
		return nil
	}
	answer, err := t.Ask(ctx, a.script)
	for key, line := range map[string]*regexp.Regexp{thermalStatusKey: thermalStatusLine(), batteryLevelKey: batteryLevelLine()} {
		if match := line.FindStringSubmatch(answer.Text); match != nil {
			reading[key] = match[1]
		}
	}
	return err
}

// thermalStatusName spells out one of PowerManager's THERMAL_STATUS constants.
func thermalStatusName(status int) string {
	if names := []string{"none", "light", "moderate", "severe", "critical", "emergency", "shutdown"}; status < len(names) {
		return names[status]
	}
	return strconv.Itoa(status)
}
