//! Text that is not clean English.

use compsem_corpora::Tokeniser;

#[track_caller]
fn assert_cut(tokeniser: Tokeniser, cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(tokeniser.cut(text).join("|"), *expected);
    }
}

#[test]
fn scripts_without_spaces_are_cut_at_unicodes_boundaries() {
    assert_cut(
        Tokeniser::Current,
        &[
            ("我喜欢Rust语言，真的！", "我|喜|欢|Rust|语|言|，|真|的|！"),
            ("“猫”吃了3.5条鱼(大)。", "``|猫|''|吃|了|3.5|条|鱼|-LRB-|大|-RRB-|。"),
            ("私はコーヒーが好き", "私|は|コーヒー|が|好|き"),
            // A Thai letter keeps its vowel and tone marks.
            ("น้ำดี", "น้|ำ|ดี"),
        ],
    );
}

#[test]
fn words_of_spaced_scripts_stay_whole() {
    assert_cut(
        Tokeniser::Current,
        &[
            ("यह फ़िल्म अच्छी है।", "यह|फ़िल्म|अच्छी|है|।"),
            ("좋은 영화입니다.", "좋은|영화입니다|."),
            ("תנ\"ך", "תנ\"ך"),
            ("Кто-то сказал: А. Блок", "Кто-то|сказал|:|А.|Блок"),
            ("una col·lecció", "una|col·lecció"),
        ],
    );
}

#[test]
fn an_apostrophe_within_a_word_is_no_quote() {
    assert_cut(
        Tokeniser::Current,
        &[
            ("C'est l'eau qu’elle boit aujourd'hui", "C'est|l'eau|qu'elle|boit|aujourd'hui"),
            ("jusqu'à l'an 2000", "jusqu'à|l'an|2000"),
            ("İzmir'e 1923'te", "İzmir'e|1923'te"),
            ("Hawai'i's 'best' isn't 6'2", "Hawai'i|'s|`|best|'|is|n't|6|`|2"),
        ],
    );
}

#[test]
fn invisible_characters_are_kept_only_where_they_spell() {
    assert_cut(
        Tokeniser::Current,
        &[
            ("کتاب\u{200c}ها خوب\u{200c} است", "کتاب\u{200c}ها|خوب|است"),
            ("അവന്\u{200d} വന്നു", "അവന്\u{200d}|വന്നു"),
            ("one\u{200b}two \u{200e}th\u{2060}ree\u{feff} \u{200d} \u{fe0f}", "one|two|three"),
            ("Auf\u{200c}lage hy\u{ad}phen \u{7}bell\u{92}", "Auflage|hyphen|bell"),
        ],
    );
}

#[test]
fn each_emoji_is_one_token() {
    let wales = "🏴\u{e0067}\u{e0062}\u{e0077}\u{e006c}\u{e0073}\u{e007f}";
    let emoji = [
        "👋🏿",
        "☀\u{fe0f}",
        "👨\u{200d}👩\u{200d}👧",
        "🇳🇴",
        "🇯🇵",
        "7\u{fe0f}\u{20e3}",
        wales,
        "🙂",
        "🙂",
    ];
    let tokens = Tokeniser::Current.cut(&format!("wow{}", emoji.concat()));
    assert_eq!(tokens[0], "wow");
    assert_eq!(tokens[1..], emoji);
}

#[test]
fn accents_and_case_have_one_spelling() {
    assert_cut(Tokeniser::Current, &[("de\u{301}ja\u{300} vu", "d\u{e9}j\u{e0}|vu")]);
    for tokeniser in [Tokeniser::Current, Tokeniser::Spaces] {
        assert_eq!(tokeniser.normalise("E\u{301}te\u{301}"), "\u{c9}t\u{e9}");
        assert_eq!(tokeniser.lowercase("E\u{301}te\u{301}"), "\u{e9}t\u{e9}");
        assert_eq!(tokeniser.lowercase("İKİ"), "iki");
        assert_eq!(tokeniser.lowercase("I\u{307}ki"), "iki");
    }
}

#[test]
fn english_with_signs_and_loan_words_is_cut_as_in_the_first_release() {
    let text = "Dr. Zoë’s “α-helix”—5 μm, ½ of £3.50 at 20°C—isn't Acme™ or ©2020… (see the U.S.";
    assert_eq!(Tokeniser::Current.cut(text), Tokeniser::FirstRelease.cut(text));
}

#[test]
fn the_first_releases_tokens_never_change() {
    assert_cut(
        Tokeniser::FirstRelease,
        &[
            ("我喜欢Rust语言，真的！", "我喜欢Rust语言|，|真的|！"),
            ("qu'elle e\u{301}te\u{301}", "qu|`|elle|e\u{301}te\u{301}"),
            ("a\u{200b}b \u{7} 👋🏿", "a|\u{200b}|b|\u{7}|👋|🏿"),
        ],
    );
    assert_eq!(Tokeniser::FirstRelease.lowercase("İE\u{301}"), "i\u{307}e\u{301}");
    assert_eq!(Tokeniser::FirstRelease.normalise("e\u{301}"), "e\u{301}");
}
