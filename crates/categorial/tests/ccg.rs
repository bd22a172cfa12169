//! Categories, derivations and their tensors.

use compsem_categorial::ccg::{Category, Derivation, Spaces, Tensors, draw, read_auto};
use compsem_tensor::Random;
use ndarray::{ArrayD, Ix1, Ix2, Ix3};

const WORDS: [(&str, &str); 10] = [
    ("cats", "NP"),
    ("fish", "N"),
    ("big", "NP/NP"),
    ("old", "N/N"),
    ("eat", r"(S\NP)/NP"),
    ("purr", r"S\NP"),
    ("give", r"((S\NP)/NP)/NP"),
    ("may", r"(S\NP)/(S\NP)"),
    ("often", r"(S\NP)\(S\NP)"),
    ("that", r"(NP\NP)/(S/NP)"),
];

fn spaces() -> Spaces {
    Spaces::new(3, 2)
}

fn tensor(word: &str, seed: u64) -> ArrayD<f32> {
    let at = WORDS.iter().position(|entry| entry.0 == word).unwrap();
    let shape = WORDS[at].1.parse::<Category>().unwrap().shape(spaces());
    let values = Random::with_stream(seed, at as u64).normal(shape.iter().product(), 1.0);
    ArrayD::from_shape_vec(shape, values).unwrap()
}

fn lexicon(seed: u64) -> Tensors {
    let mut tensors = Tensors::new(spaces());
    for (word, category) in WORDS {
        tensors.insert(word, category.parse().unwrap(), tensor(word, seed));
    }
    tensors
}

fn is_close(a: &ArrayD<f32>, b: &ArrayD<f32>) -> bool {
    a.shape() == b.shape() && (a - b).abs().sum() < 1e-4 * (1.0 + b.abs().sum())
}

/// A derivation from `[category child child]` and `category:word`.
fn auto(short: &str) -> Result<Derivation, String> {
    let mut open = Vec::<(&str, Vec<String>)>::from([("", Vec::new())]);
    for field in short.split(' ') {
        let node = if let Some(category) = field.strip_prefix('[') {
            open.push((category, Vec::new()));
            continue;
        } else if let Some((category, word)) = field.split_once(':') {
            format!("(<L {category} X X {word} {category}>)")
        } else {
            let (category, children) = open.pop().unwrap();
            format!("(<T {category} 0 {}> {} )", children.len(), children.join(" "))
        };
        open.last_mut().unwrap().1.push(node);
    }
    open[0].1[0].parse().map_err(|error: compsem_categorial::Error| error.to_string())
}

#[test]
fn a_category_gives_its_shape() {
    let category: Category = r"S[dcl]\NP/(S/PP)".parse().unwrap();
    assert_eq!(category.to_string(), r"(S[dcl]\NP)/(S/PP)");
    assert_eq!(category.shape(spaces()), [2, 3, 2, 3]);
    for text in ["", "S/", r"(S\NP", "S[", "S NP", "S)", &"(".repeat(100_000)] {
        assert!(text.parse::<Category>().is_err(), "{text}");
    }
}

#[test]
fn application_is_contraction() {
    let tensors = lexicon(1);
    let verb = tensor("eat", 1).into_dimensionality::<Ix3>().unwrap();
    let [cats, fish] =
        ["cats", "fish"].map(|word| tensor(word, 1).into_dimensionality::<Ix1>().unwrap());
    let subject = tensor("big", 1).into_dimensionality::<Ix2>().unwrap().dot(&cats);
    let expected: ndarray::Array1<f32> =
        verb.outer_iter().map(|slice| subject.dot(&slice.dot(&fish))).collect();
    let derivation = &tensors.derive("Big cats eat fish.", 1).unwrap()[0];
    assert!(is_close(&tensors.compose(derivation).unwrap(), &expected.into_dyn()));
}

#[test]
fn every_derivation_of_one_reading_gives_the_same_vector() {
    for (seed, (sentence, fewest)) in (1..).zip([
        ("cats eat fish", 5),
        ("big old cats may eat old fish", 50),
        ("cats that fish eat purr", 2),
        ("cats give cats fish", 3),
    ]) {
        let tensors = lexicon(seed);
        let derivations = tensors.derive(sentence, 1000).unwrap();
        assert!((fewest..1000).contains(&derivations.len()), "{sentence}: {}", derivations.len());
        let first = tensors.compose(&derivations[0]).unwrap();
        assert_eq!(first.shape(), [2]);
        for derivation in derivations {
            let again: Derivation = derivation.to_string().parse().unwrap();
            assert_eq!(draw(std::slice::from_ref(&again)), draw(&[derivation]));
            assert!(is_close(&tensors.compose(&again).unwrap(), &first), "{again}");
        }
    }
}

#[test]
fn two_readings_give_two_vectors() {
    let tensors = lexicon(1);
    let mut vectors = Vec::new();
    for derivation in tensors.derive("cats may purr often", 1000).unwrap() {
        let vector = tensors.compose(&derivation).unwrap();
        if !vectors.iter().any(|known| is_close(known, &vector)) {
            vectors.push(vector);
        }
    }
    assert_eq!(vectors.len(), 2);
}

#[test]
fn a_treebanks_rules_are_inferred() {
    let tensors = lexicon(1);
    let vector = |short| tensors.compose(&auto(short).unwrap()).unwrap();
    let plain = vector(r"[S NP:cats [S\NP [S\NP (S\NP)/NP:eat NP:fish ] (S\NP)\(S\NP):often ] ]");
    let crossed = r"[S[dcl] [S[dcl] NP:cats [S[dcl]\NP [(S[dcl]\NP)/NP (S[dcl]\NP)/NP:eat (S\NP)\(S\NP):often ] [NP N:fish ] ] ] .:. ]";
    assert!(is_close(&vector(crossed), &plain));

    let give = r"((S\NP)/NP)/NP:give";
    let plain = format!(r"[S\NP (S\NP)/(S\NP):may [S\NP [(S\NP)/NP {give} NP:cats ] NP:fish ] ]");
    let second_degree =
        format!(r"[S\NP [(S\NP)/NP [((S\NP)/NP)/NP (S\NP)/(S\NP):may {give} ] NP:cats ] NP:fish ]");
    assert!(is_close(&vector(&second_degree), &vector(&plain)));

    let mean = (tensor("cats", 1) + tensor("fish", 1)) / 2.0;
    assert!(is_close(&vector("[NP NP:cats [NP[conj] conj:and NP:fish ] ]"), &mean));
    assert!(is_close(&vector(r"[NP NP:cats [NP\NP ,:, [NP\NP conj:and NP:fish ] ] ]"), &mean));
    assert!(auto("[S NP:cats NP:fish ]").unwrap_err().contains("no rule makes S from NP and NP"));
}

#[test]
fn a_mismatch_names_the_word_and_both_shapes() {
    let mut tensors = lexicon(1);
    tensors.insert("sleep", r"S\NP".parse().unwrap(), ArrayD::zeros(vec![3, 3]));
    let error = |derivation: &Derivation| tensors.compose(derivation).unwrap_err().to_string();
    assert_eq!(
        error(&tensors.derive("cats sleep", 1).unwrap()[0]),
        r"`sleep` is S\NP, which needs the shape [2, 3], but its tensor is [3, 3]"
    );
    assert!(
        error(&auto(r"[NP\NP S\NP:purr ]").unwrap())
            .contains("`purr` is NP\\NP, which needs the shape [3, 3]")
    );
    assert!(error(&auto("S:cats").unwrap()).contains("no tensor for `cats` as S"));
    for (text, problem) in
        [("cats bark", "`bark`"), ("eat eat", "no derivation"), (&"big ".repeat(25), "24 words")]
    {
        assert!(tensors.derive(text, 1).unwrap_err().to_string().contains(problem));
    }
}

#[test]
fn auto_files_are_read_and_drawn_with_their_words_as_text() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let read = |text: &str| {
        std::fs::write(&file, text).unwrap();
        read_auto(file.path()).map_err(|error| error.to_string())
    };
    let text = "\u{feff}ID=1 PARSER=GOLD\r\n(<T S 1 2> (<L NP NN NN <b>& NP>) (<L S\\NP VB VB purr S\\NP_7>))\r\n\r\n\
                ID=2\n(<T NP lex 0 1> (<L N Cats cat NNS O I-NP N>) )\n";
    let derivations = read(text).unwrap();
    assert_eq!(derivations[1].leaves()[0].0, "Cats");
    let picture = draw(&derivations);
    assert!(picture.contains(">&lt;b&gt;&amp;</text>") && !picture.contains("<b>"));
    assert_eq!(picture.matches("<path").count(), 5);

    let deep = "(<T NP 0 1> ".repeat(1000);
    for (bad, problem) in [
        ("(<T S 0 2> (<L NP X X a NP>) )", "`(<L`"),
        ("(<L NP X X a NP>) )", "the end"),
        (&deep, "deep"),
    ] {
        let error = read(&format!("ID=1\n{bad}")).unwrap_err();
        assert!(error.contains(":2: ") && error.contains(problem), "{error}");
    }
}

/// Random tensors for the words of a derivation, in the shapes of their categories.
fn tensors_for(derivation: &Derivation) -> (Tensors, Vec<ArrayD<f32>>) {
    let mut tensors = Tensors::new(spaces());
    let mut random = Random::new(1);
    let mut arrays = Vec::new();
    for (word, category) in derivation.leaves() {
        let shape = category.shape(spaces());
        let values = random.normal(shape.iter().product(), 1.0);
        let array = ArrayD::from_shape_vec(shape, values).unwrap();
        tensors.insert(word, category.clone(), array.clone());
        arrays.push(array);
    }
    (tensors, arrays)
}

#[test]
fn substitution_sums_over_the_argument_and_keeps_what_is_shared() {
    // X is S, Y is S\NP and Z is PP/NP, so each has its own axes.
    for (short, function, label) in [
        (r"[S/(PP/NP) (S/(S\NP))/(PP/NP):f (S\NP)/(PP/NP):g ]", 0, "&gt;S"),
        (r"[S\(PP/NP) (S/(S\NP))\(PP/NP):f (S\NP)\(PP/NP):g ]", 0, "&gt;S"),
        (r"[S/(PP/NP) (S\NP)/(PP/NP):g (S\(S\NP))/(PP/NP):f ]", 1, "&lt;S"),
        (r"[S\(PP/NP) (S\NP)\(PP/NP):g (S\(S\NP))\(PP/NP):f ]", 1, "&lt;S"),
    ] {
        let derivation = auto(short).unwrap();
        let (tensors, arrays) = tensors_for(&derivation);
        let mut expected = ArrayD::zeros(vec![2, 3, 3]);
        for (x, y1, y2, z1, z2) in ndarray::indices((2, 2, 3, 3, 3)) {
            expected[[x, z1, z2]] +=
                arrays[function][[x, y1, y2, z1, z2]] * arrays[1 - function][[y1, y2, z1, z2]];
        }
        assert!(is_close(&tensors.compose(&derivation).unwrap(), &expected), "{short}");
        assert!(draw(&[derivation]).contains(label), "{short}");
    }
    assert!(auto(r"[S/NP (S/PP)/NP:f PP\NP:g ]").unwrap_err().contains("no rule"));
}

#[test]
fn composition_of_the_fourth_degree_is_application_in_another_order() {
    let bet = r"(((S/NP)/NP)/NP)/PP";
    let applied = |function: &str| {
        format!(r"[S [S/NP [(S/NP)/NP [((S/NP)/NP)/NP {function} PP:a ] NP:b ] NP:c ] NP:d ]")
    };
    let plain = auto(&format!(r"[S {} S\S:often ]", applied(&format!("{bet}:bet")))).unwrap();
    let composed = auto(&applied(&format!(r"[{bet} {bet}:bet S\S:often ]"))).unwrap();
    let (tensors, _) = tensors_for(&plain);
    assert!(is_close(&tensors.compose(&composed).unwrap(), &tensors.compose(&plain).unwrap()));
    assert!(draw(&[composed]).contains("&lt;B4"));
}

const COORDINATIONS: [&str; 7] = [
    "[NP NP:cats [NP[conj] [NP[conj] conj:and NP:fish ] ,:, ] ]",
    "[NP NP:cats [NP[conj] ,:, [NP[conj] conj:and NP:fish ] ] ]",
    "[NP NP:cats [NP ,:, [NP[conj] conj:and NP:fish ] ] ]",
    r"[NP NP:cats [NP\NP [NP\NP conj:and NP:fish ] ,:, ] ]",
    "[NP NP:cats [NP[conj] [NP[conj] LRB:-LRB- NP:fish ] RRB:-RRB- ] ]",
    "[NP NP:cats [NP[conj] [conj conj:and ,:, ] [NP N:fish ] ] ]",
    "[NP NP:cats NP:fish ]",
];

#[test]
fn conjuncts_give_their_mean_whatever_punctuation_they_absorb() {
    let mean = (tensor("cats", 1) + tensor("fish", 1)) / 2.0;
    for short in COORDINATIONS {
        let derivation = auto(short).unwrap();
        assert!(is_close(&lexicon(1).compose(&derivation).unwrap(), &mean), "{short}");
    }
    // Two modifiers could compose too, but a conjunction is between them.
    let modifiers = auto("[N/N N/N:big [N/N[conj] [N/N[conj] conj:and N/N:old ] ,:, ] ]").unwrap();
    let mean = (tensor("big", 1) + tensor("old", 1)) / 2.0;
    assert!(is_close(&lexicon(1).compose(&modifiers).unwrap(), &mean));

    let unlike = auto(r"[S\NP S\NP:purr [S\NP[conj] conj:and NP:fish ] ]").unwrap();
    let error = lexicon(1).compose(&unlike).unwrap_err().to_string();
    assert!(error.contains(r"`and fish` is S\NP, which needs the shape [2, 3]"), "{error}");
}

#[test]
fn a_topic_and_ccgbanks_misprinted_category_compose() {
    let vector = |short| lexicon(1).compose(&auto(short).unwrap()).unwrap();
    let plain = vector(r"[S NP:cats [S\NP (S\NP)/NP:eat NP:fish ] ]");
    let topic = r"[S [S/(S/NP) NP:fish ] [S/NP [S/(S\NP) NP:cats ] (S\NP)/NP:eat ] ]";
    assert!(is_close(&vector(topic), &plain));
    let misprint = r"[S NP:cats [S[b]\NP [(S[b]\NP)/NP ((S[b]\NP)/NP)/:eat ] NP:fish ] ]";
    assert!(is_close(&vector(misprint), &plain));
}

#[test]
fn a_picture_is_as_wide_as_its_words_look() {
    let opening = |word: &str| {
        let picture = draw(&[auto(&format!("N:{word}")).unwrap()]);
        picture.lines().next().unwrap().to_owned()
    };
    assert_eq!(opening("東京都"), opening("sixsix"));
    assert_eq!(opening("cafe\u{301}"), opening("cafe"));
    assert_ne!(opening("cafe"), opening("sixsix"));
}

#[test]
fn damaged_derivations_are_refused_or_survive_being_written_again() {
    let tensors = lexicon(1);
    let found = tensors.derive("big cats that fish eat may purr often", 20).unwrap();
    let mut lines: Vec<String> = found.iter().map(Derivation::to_string).collect();
    lines.extend(COORDINATIONS.map(|short| auto(short).unwrap().to_string()));
    let pieces =
        ["(", ")", ">)", "(<T", "(<L", "/", "\\", "[conj]", "NP", "S", ",", "1>", " ", "é"];
    let mut accepted = 0;
    for seed in 0..4000 {
        let mut random = Random::new(seed);
        let mut bytes = lines[random.below(lines.len())].clone().into_bytes();
        for _ in 0..random.below(4) {
            let start = random.below(bytes.len());
            let end = (start + random.below(3)).min(bytes.len());
            let noise = [random.below(256) as u8];
            let piece = pieces.get(random.below(pieces.len() + 2));
            bytes.splice(start..end, piece.map_or(&noise[..], |piece| piece.as_bytes()).to_vec());
        }
        let Ok(derivation) = String::from_utf8_lossy(&bytes).parse::<Derivation>() else {
            continue;
        };
        accepted += 1;
        let again: Derivation = derivation.to_string().parse().unwrap();
        let [first, second] = [&derivation, &again].map(|one| tensors.compose(one).ok());
        assert_eq!(first, second, "seed {seed}");
        assert_eq!(draw(&[again]), draw(&[derivation]), "seed {seed}");
    }
    assert!((1200..3800).contains(&accepted), "{accepted}");
}

#[test]
fn a_file_of_random_bytes_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    for seed in 0..200 {
        let mut random = Random::new(seed);
        let bytes: Vec<u8> = (0..random.below(200)).map(|_| random.below(256) as u8).collect();
        std::fs::write(&file, bytes).unwrap();
        assert!(read_auto(file.path()).is_err(), "seed {seed}");
    }
}
