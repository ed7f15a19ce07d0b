package weather

import (
	"fmt"
	"time"
)

// A language is "zh" for Chinese, and anything else for English.
type language string

func (l language) pick(english, chinese string) string {
	if l == "zh" {
		return chinese
	}
	return english
}

func (l language) noData() string { return l.pick("no data", "无数据") }

func (l language) weekday(t time.Time) string {
	return l.pick(t.Format("Mon"), "周"+string([]rune("日一二三四五六")[t.Weekday()]))
}

// sky names a moment's WMO weather code, if it has one.
func (l language) sky(m moment) string {
	code := m.of["weather_code"]
	if !code.known {
		return ""
	}
	for _, c := range conditions {
		if c.code == code.value {
			return l.pick(c.english, c.chinese)
		}
	}
	return fmt.Sprintf("WMO code %v", code.value)
}

var conditions = []struct {
	code             float64
	english, chinese string
}{
	{0, "clear", "晴"}, {1, "mainly clear", "晴间少云"}, {2, "partly cloudy", "多云"}, {3, "overcast", "阴"},
	{45, "fog", "雾"}, {48, "rime fog", "冻雾"},
	{51, "light drizzle", "小毛毛雨"}, {53, "drizzle", "毛毛雨"}, {55, "dense drizzle", "大毛毛雨"},
	{56, "light freezing drizzle", "小冻毛毛雨"}, {57, "dense freezing drizzle", "大冻毛毛雨"},
	{61, "light rain", "小雨"}, {63, "moderate rain", "中雨"}, {65, "heavy rain", "大雨"},
	{66, "light freezing rain", "小冻雨"}, {67, "heavy freezing rain", "大冻雨"},
	{71, "light snow", "小雪"}, {73, "moderate snow", "中雪"}, {75, "heavy snow", "大雪"}, {77, "snow grains", "米雪"},
	{80, "light showers", "小阵雨"}, {81, "showers", "阵雨"}, {82, "violent showers", "强阵雨"},
	{85, "light snow showers", "小阵雪"}, {86, "heavy snow showers", "强阵雪"},
	{95, "thunderstorm", "雷暴"}, {96, "strong thunderstorm", "强雷暴"}, {99, "severe thunderstorm", "强雷暴"},
}

// compass names the direction that a wind comes from.
func compass(direction quantity) string {
	if !direction.known || direction.value < 0 {
		return ""
	}
	return [...]string{"N", "NE", "E", "SE", "S", "SW", "W", "NW"}[int(direction.value/45+0.5)&7]
}
