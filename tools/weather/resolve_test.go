package weather

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
)

// The gazetteer is synthetic. Its columns are name, Chinese name or alias,
// feature, country code, country, state, Chinese areas and population.
const gazetteer = `Paris||PPLC|FR|France|Île-de-France Region||2100000
Paris||PPLA2|US|United States|Texas||25000
Paris||PPLA2|US|United States|Tennessee||10000
Springfield||PPLA2|US|United States|Missouri||170000
Springfield||PPLA|US|United States|Illinois||114000
Chicago||PPLA2|US|United States|Illinois||2700000
Seattle||PPLA2|US|United States|Washington||730000
White Plains||PPLA2|US|United States|New York||58000
New York||ADM1|US|United States|New York||19000000
New York|紐約市|PPL|US|United States|New York|美国 纽约州|8800000
California||PPL|US|United States|Maryland||12000
London|倫敦|PPLC|GB|United Kingdom|England|英国 英格兰|8900000
London|伦敦|PPL|CA|Canada|Ontario|加拿大 安大略|420000
Bath||PPLA2|GB|United Kingdom|England||94000
Bathinda||PPL|IN|India|Punjab||285000
Mumbai|Bombay|PPLA|IN|India|Maharashtra||12000000
Bombay||PPL|US|United States|New York||0
Frankfurt am Main||PPLA3|DE|Germany|Hesse||650000
Frankfurt||PPL|DE|Germany|Bavaria||0
São Paulo||PPLA|BR|Brazil|São Paulo||12000000
Brazil||PCLI|BR|Brazil|||209000000
Tokyo|東京|PPLC|JP|Japan|Tokyo|日本 东京都|9700000
Dongjing|东京|PPL|CN|China|Jiangsu|中国 江苏|0
Beijing|北京|PPL|CN|China|Chongqing|中国 重庆市|0
Beijing|北京市|PPLC|CN|China|Beijing|中国 北京市|18000000
Xiamen|厦门市|PPLA2|CN|China|Fujian|中国 福建省|4600000
Shanghai|上海|PPLA|CN|China|Shanghai|中国 上海市|24000000
Suzhou|苏州|PPLA2|CN|China|Jiangsu|中国 江苏|6700000
Suzhou|宿州|PPLA2|CN|China|Anhui|中国 安徽|1600000
Nanshan|南山|PPLA4|CN|China|Guangdong|中国 广东 深圳|0
Guangdong|广东|PPL|CN|China|Yunnan|中国 云南|0
Nanning|南宁|PPLA|CN|China|Guangxi|中国 广西|3800000
Victoria||PPLA|CA|Canada|British Columbia||290000
Hong Kong|香港|PCLS|HK||||7400000
Hong Kong|香港|PPLC|HK||||7000000`

// geocode follows the service's rules: two letters match a whole name and more
// match its start, and a Chinese name is searched and shown only under "zh".
func geocode(w http.ResponseWriter, r *http.Request) {
	name, chinese := strings.ToLower(r.FormValue("name")), r.FormValue("language") == "zh"
	matches := func(s string) bool {
		s = strings.ReplaceAll(strings.ToLower(s), "ã", "a")
		return s == name || len([]rune(name)) > 2 && strings.HasPrefix(s, name)
	}
	var rows []place
	for i, line := range strings.Split(gazetteer, "\n") {
		f := strings.Split(line, "|")
		p := place{ID: i, Name: f[0], Feature: f[2], CountryCode: f[3], Country: f[4], Admin1: f[5], Latitude: float64(i)}
		p.Population, _ = strconv.Atoi(f[7])
		if p.CountryCode == "HK" {
			p.Latitude = 80
		}
		if areas := strings.Split(f[6]+"  ", " "); chinese && scriptOf(f[1]) == "zh" {
			p.Name, p.Country, p.Admin1, p.Admin2 = f[1], areas[0], areas[1], areas[2]
		}
		if r.FormValue("id") == strconv.Itoa(i) {
			_ = json.NewEncoder(w).Encode(p)
			return
		}
		if matches(f[0]) || matches(f[1]) && (chinese || scriptOf(f[1]) == "en") {
			rows = append(rows, p)
		}
	}
	if rows == nil {
		fmt.Fprint(w, `{"generationtime_ms":0.4}`)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"results": rows})
}

func TestPlaces(t *testing.T) {
	run := serve(t, Config{}, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, currentReply) })
	const texas = "Paris, Texas, United States ("
	for args, want := range map[string]string{
		`"Paris"`:                                   "Paris, Île-de-France Region, France (",
		`"Paris","region":"ile de france"`:          "Paris, Île-de-France Region, France (",
		`"Paris","region":"","country_code":""`:     "Paris, Île-de-France Region, France (",
		`"Paris","latitude":1,"longitude":0`:        "Paris, Île-de-France Region, France (",
		`"Paris, TX"`:                               texas,
		`"Paris, TX 75460, USA"`:                    texas,
		`"Paris, 75460"`:                            `Error: "Paris, 75460" was not found`,
		`"paris，texas"`:                             texas,
		`"Paris","region":"tx","country_code":"us"`: texas,
		`"Paris, USA"`:                              `Error: "Paris, USA" could be several`,
		`"Paris, Ontario"`:                          `Error: "Paris, Ontario" was not found. The name exists elsewhere`,
		`"Paris Ontario"`:                           `Error: "Paris Ontario" was not found`,
		`"Paris, Texas, France"`:                    `Error: "Paris, Texas, France" was not found`,
		`"Springfield"`:                             "Error: \"Springfield\" could be several places. Ask the user which one they mean, then give its region:\n- Springfield, Missouri",
		`"Springfield, Illinois"`:                   "Springfield, Illinois",
		`"Springfield","latitude":4,"longitude":0`:  "Springfield, Illinois",
		`"Chicago, US"`:                             "Chicago, Illinois",
		`"Seattle, Washington, United States"`:      "Seattle, Washington",
		`"White Plains NY"`:                         "White Plains, New York",
		`"White Plains New York"`:                   "White Plains, New York",
		`"New York"`:                                "New York, United States (9.00",
		`"London","country_code":"UK"`:              "London, England",
		`"London, CA"`:                              "London, Ontario",
		`"London"`:                                  "London, England, United Kingdom (11.00, 0.00)\nNot: London, Ontario, Canada",
		`"Bath"`:                                    "Bath, England",
		`"Bombay"`:                                  "Mumbai",
		`"Frankfurt"`:                               "Frankfurt am Main",
		`"Sao Paulo"`:                               "São Paulo, Brazil (",
		`"California"`:                              `Error: "California" is a large area`,
		`"Brazil"`:                                  `Error: "Brazil" is a large area`,
		`"东京"`:                                      "Tokyo, Japan (",
		`"日本东京"`:                                    "Tokyo, Japan (",
		`"北京"`:                                      "北京市, 中国 (",
		`"北京","region":"Beijing"`:                   "北京市, 中国 (",
		`"厦门"`:                                      "厦门市, 福建省",
		`"福建省厦门市"`:                                  "厦门市, 福建省",
		`"深圳市南山区"`:                                  "南山, 广东",
		`"纽约"`:                                      "New York, United States (9.00",
		`"伦敦"`:                                      "London, England",
		`"上海"`:                                      "上海, 中国 (",
		`"上海市, China"`:                              "上海, 中国 (",
		`"广东"`:                                      `Error: "广东" is a large area`,
		`"Guangdong","country_code":"CN"`:           `Error: "Guangdong, CN" is a large area`,
		`"California","country_code":"US"`:          `Error: "California, US" is a large area`,
		`"California, MD"`:                          "California, Maryland",
		`"Victoria, Canada"`:                        "Victoria, British Columbia",
		`"New York, US"`:                            "New York, United States (9.00",
		`"Dongjing"`:                                `Error: "Dongjing" matches only villages`,
		`"Paris Texas USA"`:                         texas,
		`"广西壮族自治区南宁市"`:                              "南宁, 广西",
		`"香港特别行政区"`:                                 "香港, HK (",
		`"Suzhou"`:                                  `Error: "Suzhou" could be several`,
		`"Suzhou, Jiangsu Province"`:                "Suzhou, Jiangsu",
		`"Suzhou","region":"安徽省"`:                   "Suzhou, Anhui",
		`"Hong Kong","country_code":"CN"`:           "Hong Kong, HK (",
		`"Atlantis"`:                                `Error: "Atlantis" was not found. Try`,
		`"","latitude":0,"longitude":-7.5`:          "Coordinates 0.00, -7.50",
		`" , ","latitude":3`:                        `Error: wrong arguments for get_weather: "city" is missing`,
	} {
		if got := run("get_weather", `{"city":`+args+`}`).Text; !strings.HasPrefix(got, want) {
			t.Errorf("%s:\n got %s\nwant %s", args, got, want)
		}
	}
}
