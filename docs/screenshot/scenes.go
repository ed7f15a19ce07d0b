package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"
)

// A scene is what the user types, and what the model says to each request.
type scene struct {
	steps   []step
	replies []object
}

type (
	step   struct{ keys, until string }
	object = map[string]any
)

var scenes = map[string]scene{
	"weather": {
		steps: []step{
			{"", "qwen3"},
			{"上海这几天天气怎么样？周末想去骑车\r", "带件薄外套"},
			{"Now get that forecast from a script\r", "crontab"},
			{"那杭州呢？", "那杭州呢？"},
		},
		replies: []object{
			{"tool_calls": []object{{"index": 0, "id": "call_1", "function": object{"name": "get_forecast", "arguments": `{"city":"Shanghai","days":5}`}}}},
			{"content": "周四、周五有雨，之后转晴。建议**“周日”**出发：\n\n- **周六** 多云，15~21°C，路面可能还没干\n- **周日** 晴，最高 25°C，早上带件薄外套"},
			{"content": "Call the tool with no model, say from your `crontab`:\n\n```sh\n# five days, as plain text\nagent tool run get_forecast city=\"Shanghai\" days=5 > \"$HOME/forecast.txt\"\n```"},
		},
	},
	"markdown": {
		steps: []step{{"", "qwen3"}, {"Explain Go's iterators\r", "range over"}, {"/re", "/retry"}},
		replies: []object{{"reasoning_content": "A short tour will do.", "content": strings.ReplaceAll(`# Iterators

An **iterator** is a function that hands each value to ´yield´, and *stops* when that returns false. See [the package](https://pkg.go.dev/iter).

## An example

´´´go
// Count yields 0 to n-1.
func Count(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
			fmt.Println("sent", i)
		}
	}
}
´´´

| Type | Yields | 用途 |
| --- | --: | --- |
| ´iter.Seq[V]´ | 1 | 遍历单个值 |
| ´iter.Seq2[K, V]´ | 2 | 键和值，或值和**错误** |

1. Write the function.
   - [x] check what ´yield´ returns
   - [ ] ~~start a goroutine~~
2. Then range over it.

> 迭代器让 for 循环可以遍历任何容器，而调用方不必知道它的内部结构，也不必自己管理游标或 channel 的生命周期。`, "´", "`")}},
	},
}

// The place is real, and the weather is made up.
const (
	place    = `{"results":[{"id":1,"name":"上海","latitude":31.22,"longitude":121.46,"feature_code":"PPLA","country_code":"CN","country":"中国","timezone":"Asia/Shanghai","population":24000000}]}`
	forecast = `{"utc_offset_seconds":28800,"timezone":"Asia/Shanghai",
"daily_units":{"temperature_2m_max":"°C","temperature_2m_min":"°C","precipitation_probability_max":"%"},
"daily":{"time":["2026-04-15","2026-04-16","2026-04-17","2026-04-18","2026-04-19"],"weather_code":[2,61,63,2,0],
"temperature_2m_max":[22,18,16,21,25],"temperature_2m_min":[14,13,11,15,17],"precipitation_probability_max":[10,70,90,20,0]}}`
)

func (s scene) services() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("/v1/search", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, place) })
	mux.HandleFunc("/v1/forecast", func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(200 * time.Millisecond) // as a real service would take
		fmt.Fprint(w, forecast)
	})
	var served atomic.Int64
	mux.HandleFunc("/v1/chat/completions", func(w http.ResponseWriter, _ *http.Request) {
		n := served.Add(1)
		chunk, _ := json.Marshal(object{
			"choices": []object{{"delta": s.replies[n-1], "finish_reason": "stop"}},
			"usage":   object{"prompt_tokens": 700 + 210*n, "completion_tokens": 58},
		})
		fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", chunk)
	})
	return mux
}
