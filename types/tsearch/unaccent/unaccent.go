// Package unaccent takes the accents off letters, and spells ligatures and signs in ASCII.
//
// Invariant: it gives what PostgreSQL 16's standard rules give, for every character.
//
// This package is internal to pgcalf; its API may change.
package unaccent

import (
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// decomposed has the ranges in which a character stands for its decomposition without marks, if that is ASCII or plain Greek.
var decomposed = [...][2]rune{
	{0xC0, 0x233}, {0x386, 0x3CE}, {0x1E00, 0x1E99}, {0x1EA0, 0x1F70}, {0x1F72, 0x1F72}, {0x1F74, 0x1F74}, {0x1F76, 0x1F76},
	{0x1F78, 0x1F78}, {0x1F7A, 0x1F7A}, {0x1F7C, 0x1F7C}, {0x1F80, 0x1FBA}, {0x1FBC, 0x1FBC}, {0x1FC2, 0x1FC8}, {0x1FCA, 0x1FCA},
	{0x1FCC, 0x1FCC}, {0x1FD0, 0x1FD2}, {0x1FD6, 0x1FDA}, {0x1FE0, 0x1FE2}, {0x1FE4, 0x1FEA}, {0x1FEC, 0x1FEC}, {0x1FF2, 0x1FF8},
	{0x1FFA, 0x1FFA}, {0x1FFC, 0x1FFC}, {0x2024, 0x2026}, {0x203C, 0x203C}, {0x2047, 0x2049}, {0x2100, 0x211D}, {0x2121, 0x2121},
	{0x2124, 0x2124}, {0x2128, 0x2128}, {0x212C, 0x213B}, {0x2145, 0x217F}, {0x2474, 0x24B5}, {0x2A74, 0x2A76}, {0x3371, 0x3377},
	{0x337A, 0x3381}, {0x3383, 0x338B}, {0x338E, 0x3394}, {0x3399, 0x339A}, {0x339C, 0x339E}, {0x33A9, 0x33B1}, {0x33B3, 0x33B5},
	{0x33B7, 0x33BB}, {0x33BD, 0x33BF}, {0x33C2, 0x33DD}, {0xFB00, 0xFB06}, {0xFE10, 0xFE30}, {0xFE35, 0xFE48}, {0xFE50, 0xFE6B},
	{0xFF01, 0xFF5E}, {0x1F100, 0x1F129},
}

// dropped has the ranges of the marks that stand for nothing.
var dropped = [...][2]rune{{0x300, 0x362}, {0x20DD, 0x20E0}, {0x20E2, 0x20E4}}

// spelled has each other replacement, and the characters that it is for.
var spelled = [...][2]string{
	{"!", "¡"}, {"\"", "ʺ“”‟″〝〞"}, {"'", "ʹʻʼʽˈ‘’‛′"}, {"'n", "ŉ"}, {"((", "⦅｟"}, {"(C)", "©"}, {"(P)", "℗"}, {"(R)", "®"},
	{"))", "⦆｠"}, {"*", "×⁎"}, {"+", "˖"}, {"+/-", "±"}, {",", "‚、︑﹑､"}, {",,", "„"}, {"-", "\u00ad˗‐‑‒–—―−︱︲﹘"}, {"->", "￫"},
	{".", "。︒｡"}, {"/", "÷⁄∕"}, {"0", "〇"}, {"0/3", "↉"}, {"1/", "⅟"}, {"1/10", "⅒"}, {"1/2", "½"}, {"1/3", "⅓"}, {"1/4", "¼"},
	{"1/5", "⅕"}, {"1/6", "⅙"}, {"1/7", "⅐"}, {"1/8", "⅛"}, {"1/9", "⅑"}, {"2/3", "⅔"}, {"2/5", "⅖"}, {"3/4", "¾"}, {"3/5", "⅗"},
	{"3/8", "⅜"}, {"4/5", "⅘"}, {"5/6", "⅚"}, {"5/8", "⅝"}, {"7/8", "⅞"}, {":", "ː"}, {"<", "˂‹〈︿"}, {"<-", "￩"}, {"<<", "«≪《︽"},
	{">", "˃›〉﹀"}, {">>", "»≫》︾"}, {"?", "¿"}, {"A", "Ⱥᴀ"}, {"A/m", "㏟"}, {"AA", "Ꜳ"}, {"AE", "Æᴁ"}, {"AO", "Ꜵ"}, {"AU", "Ꜷ"},
	{"AV", "ꜸꜺ"}, {"AY", "Ꜽ"}, {"B", "ƁƂɃʙᴃ"}, {"C", "ƇȻᴄꞒ"}, {"C/kg", "㏆"}, {"CE", "₠"}, {"Cr", "₢"}, {"D", "ÐĐƉƊƋᴅᴆꝹ"},
	{"E", "ƐɆᴇ"}, {"F", "ƑꜰꝻ"}, {"Fr.", "₣"}, {"G", "ƓǤɢʛꞠ"}, {"H", "ĦʜⱧꞪ"}, {"I", "ƖƗɪᵻ"}, {"J", "Ɉᴊ"}, {"K", "ƘᴋⱩꝀꝂꝄꞢ"},
	{"L", "ĿŁȽʟᴌⱠⱢꝆꝈ"}, {"L.", "₤"}, {"LL", "Ỻ"}, {"M", "ᴍⱮ"}, {"N", "ŊƝɴꞐꞤ"}, {"O", "ØᴏꝊꝌ"}, {"OE", "Œɶ"}, {"OI", "Ƣ"}, {"OO", "Ꝏ"},
	{"P", "Ƥᴘ℘ⱣꝐꝒꝔ"}, {"Pts", "₧"}, {"Q", "ꝖꝘ"}, {"R", "ɌʀⱤꝶꞦ"}, {"Rs", "₹"}, {"Rx", "℞"}, {"S", "ⱾꜱꞨ"}, {"SS", "ẞ"}, {"T", "ŦƬƮȾᴛꞆ"},
	{"TH", "ÞꝤꝦ"}, {"TL", "₺"}, {"U", "Ʉᴜᵾ"}, {"V", "ƲᴠỼꝞ"}, {"V/m", "㏞"}, {"VY", "Ꝡ"}, {"W", "ᴡⱲ"}, {"Y", "ƳɎʏỾ"}, {"Z", "ƵȤᴢⱫⱿ"},
	{"[", "⁅〔〘〚︹﹝"}, {"\\", "∖"}, {"]", "⁆〕〙〛︺﹞"}, {"^", "˄ˆ"}, {"`", "ˋ"}, {"a", "ᶏẚⱥ"}, {"aa", "ꜳ"}, {"ae", "æ"}, {"ao", "ꜵ"},
	{"au", "ꜷ"}, {"av", "ꜹꜻ"}, {"ay", "ꜽ"}, {"b", "ƀƃɓᵬᶀ"}, {"c", "ƈȼɕꞓ"}, {"d", "ðđƌȡɖɗᵭᶁᶑꝱꝺ"}, {"db", "ȸ"}, {"dz", "ʣʥ"},
	{"e", "ɇɛᶒᶓⱸ"}, {"f", "ƒᵮᶂꝼ"}, {"g", "ǥɠɡᶃꞡ"}, {"h", "ħɦɧⱨ"}, {"hv", "ƕ"}, {"i", "ıɨᶖ"}, {"j", "ȷɉɟʝ"}, {"k", "ƙᶄⱪꝁꝃꝅꞣ"},
	{"l", "ŀłƚȴɫɬɭᶅⱡꝇꝉꝲ"}, {"ll", "ỻ"}, {"ls", "ʪ"}, {"lz", "ʫ"}, {"m", "ɱᵯᶆꝳ"}, {"m/s", "㎧"}, {"n", "ŋƞȵɲɳᵰᶇꝴꞑꞥ"}, {"o", "øⱺꝋꝍ"},
	{"oe", "œ"}, {"oi", "ƣ"}, {"oo", "ꝏ"}, {"p", "ƥᵱᵽᶈꝑꝓꝕ"}, {"pH", "㏗"}, {"q", "ĸʠꝗꝙ"}, {"qp", "ȹ"}, {"r", "ɍɼɽɾᵲᵳᶉꝵꞧ"},
	{"rad/s", "㎮"}, {"s", "ȿʂᵴᶊẜẝꞩ"}, {"ss", "ß"}, {"t", "ŧƫƭȶʈᵵⱦꝷꞇ"}, {"th", "þᵺꝥꝧ"}, {"ts", "ʦ"}, {"u", "ʉᶙ"}, {"ue", "ᵫ"},
	{"v", "ʋᶌỽⱱⱴꝟ"}, {"vy", "ꝡ"}, {"w", "ⱳ"}, {"x", "ᶍℌ"}, {"y", "ƴɏỿ"}, {"z", "ƶȥɀʐʑᵶᶎⱬ"}, {"|", "∣"}, {"||", "‖∥"}, {"~", "˜"},
	{"°C", "℃"}, {"°F", "℉"}, {"Е", "Ё"}, {"е", "ё"},
}

func isMark(r rune) bool { return unicode.Is(unicode.M, r) }

func isFancy(r rune) bool {
	return r > unicode.MaxASCII && (r < 'Α' || r > 'Ω') && (r < 'α' || r > 'ω')
}

var replacements = sync.OnceValue(func() map[rune]string {
	rules := map[rune]string{}
	for _, span := range decomposed {
		for r := span[0]; r <= span[1]; r++ {
			base := strings.Join(strings.FieldsFunc(norm.NFKD.String(string(r)), isMark), "")
			if base != "" && !strings.ContainsFunc(base, isFancy) {
				rules[r] = base
			}
		}
	}
	for _, span := range dropped {
		for r := span[0]; r <= span[1]; r++ {
			rules[r] = ""
		}
	}
	for _, rule := range spelled {
		for _, r := range rule[1] {
			rules[r] = rule[0]
		}
	}
	return rules
})

// Remove returns text without its accents.
func Remove(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	rules := replacements()
	for _, r := range text {
		if replacement, found := rules[r]; found {
			out.WriteString(replacement)
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
