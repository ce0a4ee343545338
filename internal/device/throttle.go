package device

// hotCelsius is where a clock limit that was there all along is put down to heat.
const hotCelsius = 70

// throttling names the first sign that the CPU was held back at the run's start or end, if any.
// The wording has no figures, so that the notes of many runs merge into one.
func (w *Watch) throttling(after sysfs) string {
	for _, reading := range []sysfs{w.before, after} {
		if status, _ := reading.number(thermalStatusKey); status > 0 {
			return "Android's thermal status was " + thermalStatusName(int(status))
		}
		for _, path := range w.device.cpu.coolingStates {
			if state, _ := reading.number(path); state > 0 {
				return "the kernel slowed the CPU to cool it"
			}
		}
		celsius, _, _ := w.device.thermal.hottest(reading)
		for _, p := range w.policies {
			if p.limited(reading, celsius) {
				return "the clock limit of CPUs " + formatCPUs(p.cpus) + " was lowered"
			}
		}
	}
	for _, path := range w.device.cpu.throttleCounts {
		earlier, known := w.before.number(path)
		if later, _ := after.number(path); known && later > earlier {
			return "the CPU reached its temperature limit"
		}
	}
	return ""
}

// limited reports whether the policy's clock limit has come down. Many devices keep theirs below the
// hardware's for good, which alone is not throttling.
func (p *policy) limited(reading sysfs, celsius float64) bool {
	limit, ok := reading.number(p.path("scaling_max_freq"))
	if !ok {
		return false
	}
	p.highestLimit = max(p.highestLimit, limit)
	return limit < p.highestLimit || celsius >= hotCelsius && limit < 0.9*p.hardwareLimit
}
