//! English words that belong to no phrase that the models compose.

/// Each class of word, as a message names it, and its members.
const CLASSES: [(&str, &str); 7] = [
    (
        "a preposition",
        "about above across after against along alongside amid among amongst around as at before \
         behind below beneath beside besides between beyond by despite down during except for from \
         in inside into near of off on onto out outside over per since than through throughout till \
         to toward towards under underneath unlike until up upon versus via with within without",
    ),
    (
        "a conjunction",
        "although and because but if nor or so though unless when whenever where whereas wherever \
         whether while whilst yet",
    ),
    (
        "a determiner",
        "all another any both each either every my neither no our this those what whatever whose \
         your",
    ),
    (
        "a pronoun",
        "anybody anyone anything everybody everyone everything he hers herself him himself i it \
         itself me myself nobody nothing ours ourselves she somebody someone something theirs them \
         themselves they us we you yours yourself",
    ),
    ("an auxiliary verb", "can cannot could may might must shall should will would"),
    (
        "an adverb",
        "again almost already also always ever here how however never not now often quite \
         sometimes then there thus too usually very why",
    ),
    ("a number", "one two three four five six seven eight nine ten"),
];

/// The class of a word in lower case, such as "a preposition", if it is a function word.
pub(super) fn class_of(word: &str) -> Option<&'static str> {
    let has_word = |members: &str| members.split(' ').any(|member| member == word);
    CLASSES.iter().find(|(_, members)| has_word(members)).map(|&(class, _)| class)
}
