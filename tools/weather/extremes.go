package weather

// extremes names what is out of the ordinary in a day or in the present moment.
// docs/built-in-tools.md lists the thresholds, which are in °C, km/h and mm.
func (l language) extremes(m moment) (found []string) {
	flag := func(met bool, english, chinese string) {
		if met {
			found = append(found, l.pick(english, chinese))
		}
	}
	reaches := func(threshold float64, names ...string) bool {
		for _, name := range names {
			if m.of[name].atLeast(threshold) {
				return true
			}
		}
		return false
	}
	flag(reaches(35, "temperature_2m", "temperature_2m_max"), "heat", "高温")
	flag(m.of["temperature_2m"].atMost(-15) || m.of["temperature_2m_min"].atMost(-15), "cold", "严寒")
	flag(reaches(62, "wind_speed_10m", "wind_speed_10m_max") || reaches(75, "wind_gusts_10m", "wind_gusts_10m_max"), "gale", "大风")
	flag(reaches(50, "precipitation_sum"), "heavy rain", "暴雨")
	flag(reaches(100, "snowfall_sum"), "heavy snow", "暴雪")
	flag(reaches(95, "weather_code"), "storm", "雷暴")
	flag(reaches(8, "uv_index_max"), "high UV", "强紫外线")
	flag(reaches(151, "us_aqi") || reaches(81, "european_aqi"), "bad air", "空气污染")
	return found
}
