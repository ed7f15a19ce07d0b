package weather

import "strings"

// The tables are strings of "|key=value" so that they cost nothing at start-up.
const (
	// Cities whose one stored Chinese name may not be the one that people type.
	englishNames = "|北京=Beijing|东京=Tokyo|東京=Tokyo|东京都=Tokyo|大阪=Osaka|京都=Kyoto|横滨=Yokohama|名古屋=Nagoya|福冈=Fukuoka|札幌=Sapporo" +
		"|首尔=Seoul|汉城=Seoul|釜山=Busan|平壤=Pyongyang|台北=Taipei|高雄=Kaohsiung|澳门=Macau|乌兰巴托=Ulaanbaatar" +
		"|曼谷=Bangkok|清迈=Chiang Mai|河内=Hanoi|胡志明=Ho Chi Minh City|吉隆坡=Kuala Lumpur|雅加达=Jakarta|马尼拉=Manila" +
		"|新德里=New Delhi|孟买=Mumbai|迪拜=Dubai|伊斯坦布尔=Istanbul|开罗=Cairo|开普敦=Cape Town" +
		"|伦敦=London|罗马=Rome|米兰=Milan|马德里=Madrid|巴塞罗那=Barcelona|维也纳=Vienna|苏黎世=Zurich|日内瓦=Geneva" +
		"|法兰克福=Frankfurt|汉堡=Hamburg|布鲁塞尔=Brussels|华沙=Warsaw|圣彼得堡=Saint Petersburg" +
		"|纽约=New York|紐約=New York|华盛顿=Washington|洛杉矶=Los Angeles|旧金山=San Francisco|西雅图=Seattle|波士顿=Boston" +
		"|休斯顿=Houston|费城=Philadelphia|迈阿密=Miami|拉斯维加斯=Las Vegas|多伦多=Toronto|温哥华=Vancouver|蒙特利尔=Montreal" +
		"|圣保罗=São Paulo|里约热内卢=Rio de Janeiro|悉尼=Sydney|墨尔本=Melbourne|奥克兰=Auckland|"

	// Names that the geocoder does not use for a country, or not in every language.
	countryCodes = "|usa=US|united states=US|united states of america=US|america=US|美国=US" +
		"|uk=GB|gbr=GB|united kingdom=GB|britain=GB|great britain=GB|英国=GB|china=CN|chn=CN|prc=CN|中国=CN" +
		"|japan=JP|jpn=JP|日本=JP|korea=KR|韩国=KR|uae=AE|holland=NL|turkey=TR|czech republic=CZ|"

	states = "|US AL=Alabama|US AK=Alaska|US AZ=Arizona|US AR=Arkansas|US CA=California|US CO=Colorado|US CT=Connecticut" +
		"|US DE=Delaware|US DC=District of Columbia|US FL=Florida|US GA=Georgia|US HI=Hawaii|US ID=Idaho|US IL=Illinois" +
		"|US IN=Indiana|US IA=Iowa|US KS=Kansas|US KY=Kentucky|US LA=Louisiana|US ME=Maine|US MD=Maryland|US MA=Massachusetts" +
		"|US MI=Michigan|US MN=Minnesota|US MS=Mississippi|US MO=Missouri|US MT=Montana|US NE=Nebraska|US NV=Nevada" +
		"|US NH=New Hampshire|US NJ=New Jersey|US NM=New Mexico|US NY=New York|US NC=North Carolina|US ND=North Dakota" +
		"|US OH=Ohio|US OK=Oklahoma|US OR=Oregon|US PA=Pennsylvania|US RI=Rhode Island|US SC=South Carolina|US SD=South Dakota" +
		"|US TN=Tennessee|US TX=Texas|US UT=Utah|US VT=Vermont|US VA=Virginia|US WA=Washington|US WV=West Virginia" +
		"|US WI=Wisconsin|US WY=Wyoming" +
		"|CA AB=Alberta|CA BC=British Columbia|CA MB=Manitoba|CA NB=New Brunswick|CA NL=Newfoundland and Labrador" +
		"|CA NS=Nova Scotia|CA NT=Northwest Territories|CA NU=Nunavut|CA ON=Ontario|CA PE=Prince Edward Island|CA QC=Quebec" +
		"|CA SK=Saskatchewan|CA YT=Yukon" +
		"|AU ACT=Australian Capital Territory|AU NSW=New South Wales|AU NT=Northern Territory|AU QLD=Queensland" +
		"|AU SA=South Australia|AU TAS=Tasmania|AU VIC=Victoria|AU WA=Western Australia|"

	provinces = "|anhui|安徽|fujian|福建|gansu|甘肃|guangdong|广东|guangxi|广西|guizhou|贵州|hainan|海南|hebei|河北" +
		"|heilongjiang|黑龙江|henan|河南|hubei|湖北|hunan|湖南|jiangsu|江苏|jiangxi|江西|liaoning|辽宁|ningxia|宁夏" +
		"|qinghai|青海|shaanxi|陕西|shandong|山东|shanxi|山西|sichuan|四川|xinjiang|新疆|yunnan|云南|zhejiang|浙江|"
)

func lookUp(table, key string) string {
	_, rest, _ := strings.Cut(table, "|"+key+"=")
	value, _, _ := strings.Cut(rest, "|")
	return value
}

func englishName(chinese string) string {
	return lookUp(englishNames, strings.TrimSuffix(chinese, "市"))
}

// countryCode takes a folded name, or a code.
func countryCode(country string) string {
	if code := lookUp(countryCodes, country); code != "" {
		return code
	}
	return strings.ToUpper(country)
}

func stateName(countryCode, abbreviation string) string {
	return lookUp(states, countryCode+" "+strings.ToUpper(abbreviation))
}

// stateCountry returns the code of the country that has a state or province of this name, if any has.
func stateCountry(name string) string {
	if strings.Contains(provinces, "|"+fold(name)+"|") {
		return "CN"
	}
	for entry := range strings.SplitSeq(states, "|") {
		if key, state, _ := strings.Cut(entry, "="); state != "" && fold(state) == fold(name) {
			return key[:2]
		}
	}
	return ""
}
