//! Who did what to whom: a sentence against its passive, and against both with the roles swapped.

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::{as_sentence, one_of};
use crate::Choice;

/// Which words and templates a generator draws from. The three share no noun, verb or template.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Split {
    /// To train on.
    Train,
    /// To choose settings by.
    Dev,
    /// To score once.
    Test,
}

/// Each list has a bar between its items.
struct Grammar {
    nouns: &'static str,
    /// A regular verb's stem, or else its stem, past, participle and -ing form.
    verbs: &'static str,
    /// The verb group in the active and then, after a slash, in the passive. The capitals are the
    /// verb's forms: Base, S, past, participle (N) and -ing (G).
    tenses: &'static str,
    /// What surrounds the clause, which is `_`.
    settings: &'static str,
}

const TRAIN: Grammar = Grammar {
    nouns: "man|woman|boy|girl|dog|cat|horse|bird|teacher|student|doctor|nurse|farmer|driver|baker|\
        soldier|king|queen|child|baby|mother|father|uncle|aunt|friend|neighbour|guard|thief|judge|\
        coach|player|singer|dancer|actor|writer|painter|cook|waiter|clerk|manager|worker|engineer|\
        scientist|priest|monk|hunter|fisherman|tourist|guide|stranger|customer|owner|landlord|\
        president|minister|general|officer|detective|spy|pirate|knight|wizard|giant|robot|monkey|\
        bear|lion|wolf|sheep|cow|pig|duck|mouse|snake|shark|whale|eagle|frog|spider|company|bank|\
        team|army|crowd|family|government|school|church|union|committee|city|car|truck|bus|train|\
        ship|cyclist|runner|swimmer|boxer|referee|editor|critic|poet|student nurse|police officer|\
        taxi driver|bride|groom|widow|twin|cousin|grandmother|teenager|veteran|volunteer|chairman|\
        secretary|professor|librarian|plumber|butcher|barber|miner|shepherd|clown|magician|drummer",
    verbs: "help|kick|push|pull|call|watch|follow|greet|kiss|attack|blame|praise|visit|warn|thank|\
        invite|rescue|arrest|hire|fire|love|hate|admire|ignore|insult|question|answer|defeat|protect|\
        attract|annoy|amuse|scare|surprise|trust|doubt|fool|cheat|punish|reward|serve|treat|train|\
        test|examine|inspect|accuse|defend|support|oppose|replace|join|pass|approach|touch|lift|\
        wash|dress|paint|film|photograph|describe|mention|remember|notice|recognise|discover|\
        capture|release|injure|wound|kill|save|avoid|contact|email|inform|advise|convince|persuade|\
        encourage|inspire|impress|disappoint|offend|threaten|challenge|select|elect|appoint|employ|\
        dismiss|reject|accept|welcome|escort|guard|track|sue|bribe|tease|mock|comfort|need|want|\
        like|miss|fear|respect|obey|command|block|pinch|scratch|lick|poison|trick|interrupt|\
        see saw seen seeing|hit hit hit hitting|bite bit bitten biting|catch caught caught catching|\
        find found found finding|beat beat beaten beating|teach taught taught teaching|\
        feed fed fed feeding|pay paid paid paying|hear heard heard hearing|lead led led leading|\
        hold held held holding|choose chose chosen choosing|forget forgot forgotten forgetting|\
        leave left left leaving|shoot shot shot shooting|stop stopped stopped stopping|\
        hug hugged hugged hugging|rob robbed robbed robbing|eat ate eaten eating|\
        drive drove driven driving|wake woke woken waking|draw drew drawn drawing",
    tenses: "S/is N|P/was N|P/got N|is G/is being N|has N/has been N|will B/will be N|can B/can be N|\
        could B/could be N|might have N/might have been N|often S/is often N|never P/was never N|\
        has to B/has to be N|just P/was just N|seems to B/seems to be N|will have N/will have been N",
    settings: "_|_|_|_|_|_|_ in the park|_ at night|_ last week|_ again|_ near the old bridge|\
        _ on a busy street|_ for a long time|_ with great care|_ after dinner|_ this morning|\
        today _|in the end _|i think _|we heard that _|it is clear that _|every summer _|\
        she knows that _|at first _|then _ outside|in this story _ twice|however, _|sadly, _ too",
};

const DEV: Grammar = Grammar {
    nouns: "pilot|lawyer|tailor|prince|goat|fox|tiger|dentist|banker|porter|sister|nephew|mayor|\
        jockey|rabbit|owl|gardener|tenant|surgeon|gang",
    verbs: "chase|scold|tickle|betray|adopt|consult|distract|frighten|outwit|phone|shove|summon|\
        forgive forgave forgiven forgiving|strike struck struck striking|grab grabbed grabbed grabbing",
    tenses: "was G/was being N|may B/may be N|should have N/should have been N",
    settings: "_|_ during the storm|apparently _|they wrote that _ in town",
};

const TEST: Grammar = Grammar {
    nouns: "sailor|reporter|senator|chef|princess|donkey|leopard|squirrel|architect|mechanic|brother|\
        niece|sheriff|violinist|goose|crocodile|butler|merchant|bishop|athlete|carpenter|passenger|\
        janitor|captain|toddler|elephant|diplomat|burglar|hostess|jury",
    verbs: "pursue|criticise|applaud|deceive|hinder|interview|recruit|startle|embrace|ambush|assist|\
        imitate|nominate|punch|shelter|suspect|tackle|supervise|humiliate|congratulate|\
        overtake overtook overtaken overtaking|sting stung stung stinging|\
        kidnap kidnapped kidnapped kidnapping|mislead misled misled misleading",
    tenses: "had N/had been N|would B/would be N|must B/must be N|is going to B/is going to be N",
    settings: "_|_ before the ceremony|according to witnesses, _|nobody believed that _ on friday",
};

const DETERMINERS: &str = "the|the|the|the|a|a|this|that|our|his|her|one";
const ADJECTIVES: &str = "||||||||||||young|old|tall|small|angry|tired|new|famous|local|quiet";

/// Draws *the pilot may phone the fox*, to be matched with *the fox may be phoned by the pilot*. The
/// wrong options are both voices with the roles swapped, so the words alone tell nothing.
#[derive(Debug, Clone)]
pub struct RoleSwaps {
    split: Split,
    random: ChaCha8Rng,
}

impl RoleSwaps {
    /// Starts a generator. The same seed gives the same questions.
    pub fn new(split: Split, seed: u64) -> Self {
        Self { split, random: ChaCha8Rng::seed_from_u64(seed) }
    }
}

impl Split {
    fn grammar(self) -> &'static Grammar {
        match self {
            Self::Train => &TRAIN,
            Self::Dev => &DEV,
            Self::Test => &TEST,
        }
    }
}

/// The words of `tense`, with the form of `verb` that it asks for.
fn verb_group(tense: &str, verb: &str) -> String {
    let forms: Vec<&str> = verb.split(' ').collect();
    let base = forms[0];
    let stem = base.trim_end_matches('e');
    let form = |place: usize, ending: &str| {
        forms.get(place).map_or_else(|| format!("{stem}{ending}"), |&listed| listed.to_owned())
    };
    let word = |word: &str| match word {
        "B" => base.to_owned(),
        "S" if ["s", "sh", "ch"].iter().any(|end| base.ends_with(end)) => format!("{base}es"),
        "S" => format!("{base}s"),
        "P" => form(1, "ed"),
        "N" => form(2, "ed"),
        "G" => form(3, "ing"),
        _ => word.to_owned(),
    };
    Vec::from_iter(tense.split(' ').map(word)).join(" ")
}

impl Iterator for RoleSwaps {
    type Item = Choice;

    fn next(&mut self) -> Option<Choice> {
        let grammar = self.split.grammar();
        let random = &mut self.random;
        let first = one_of(grammar.nouns, random);
        let second =
            std::iter::repeat_with(|| one_of(grammar.nouns, random)).find(|&noun| noun != first)?;
        let [agent, patient] = [first, second].map(|noun| {
            format!("{} {} {noun}", one_of(DETERMINERS, random), one_of(ADJECTIVES, random))
        });
        let verb = one_of(grammar.verbs, random);
        let (active, passive) = one_of(grammar.tenses, random).split_once('/')?;
        let setting = one_of(grammar.settings, random);
        let sentence = |agent: &str, patient: &str, is_passive: bool| {
            let clause = if is_passive {
                format!("{patient} {} by {agent}", verb_group(passive, verb))
            } else {
                format!("{agent} {} {patient}", verb_group(active, verb))
            };
            as_sentence(&setting.replace('_', &clause))
        };

        let is_passive: bool = random.random();
        let right = sentence(&agent, &patient, !is_passive);
        let swapped = [false, true].map(|voice| sentence(&patient, &agent, voice));
        let mut options = Vec::from_iter(swapped.into_iter().chain([right.clone()]));
        options.shuffle(random);
        let answer = options.iter().position(|option| *option == right)?;
        Some(Choice { text: sentence(&agent, &patient, is_passive), options, answer })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::plain_words;

    #[test]
    fn the_splits_share_no_noun_verb_or_tense() {
        let lists: [fn(&Grammar) -> &str; 3] =
            [|grammar| grammar.nouns, |grammar| grammar.verbs, |grammar| grammar.tenses];
        for [first, second] in [[&TRAIN, &DEV], [&TRAIN, &TEST], [&DEV, &TEST]] {
            for list in lists {
                for item in list(first).split('|') {
                    assert!(list(second).split('|').all(|other| other != item), "{item}");
                }
            }
        }
    }

    #[test]
    fn verbs_are_inflected() {
        assert_eq!(verb_group("is G", "chase"), "is chasing");
        assert_eq!(verb_group("often S", "watch"), "often watches");
        assert_eq!(verb_group("P", "call"), "called");
        assert_eq!(verb_group("was N", "bite bit bitten biting"), "was bitten");
    }

    #[test]
    fn a_wrong_option_has_the_words_of_the_right_one() {
        let bag = |text: &str| {
            let mut words = plain_words(text);
            words.sort();
            words
        };
        for choice in RoleSwaps::new(Split::Test, 1).take(50) {
            let right = bag(&choice.options[choice.answer]);
            assert_eq!(choice.options.iter().filter(|option| bag(option) == right).count(), 2);
            assert_ne!(right.contains(&"by".to_owned()), choice.text.contains(" by "));
        }
    }
}
