//! Explanations as coloured trees.

use compsem_corpora::drawing::{Badge, Svg, badged_tree_svg, escaped};

use super::{ExplainedText, Explanation, Phrase, Prediction, SentenceModel, Task};

const PAGE: &str = include_str!("explanation_page.html");
type Colour = [u8; 3];
/// Light colours that stay apart in the common kinds of colour blindness, after Okabe and Ito.
const PALETTE: [Colour; 6] = [
    [240, 140, 80],
    [86, 180, 233],
    [90, 200, 160],
    [220, 150, 195],
    [240, 228, 66],
    [170, 170, 170],
];
const ORANGE: Colour = PALETTE[0];
const BLUE: Colour = PALETTE[1];
/// How many of the phrases with the most effect are listed under a tree.
const STRONGEST: usize = 3;
/// A longer phrase has much effect only because little is left without it.
const MAX_LISTED_TOKENS: usize = 5;

/// The hue of `prediction`, and its strength from 0 to 1.
fn hue(prediction: &Prediction, answer: &Prediction, model: &SentenceModel) -> (Colour, f32) {
    let (label, value) = prediction.verdict();
    if let Task::Scores { offset, scale } = model.task() {
        let deviations = (value - offset) / scale;
        return (if deviations < 0.0 { ORANGE } else { BLUE }, deviations.abs() / 2.0);
    }
    let labels = model.labels();
    let chance = 1.0 / labels.len().max(2) as f32;
    let colour = match labels.iter().position(|known| known == label) {
        Some(place) if labels.len() <= PALETTE.len() => PALETTE[place],
        _ if label == answer.verdict().0 => BLUE,
        _ => ORANGE,
    };
    (colour, (value - chance) / (1.0 - chance))
}

fn tree(text: &ExplainedText, answer: &Prediction, model: &SentenceModel) -> Svg {
    let badge = |phrase: &Phrase| {
        let (colour, strength) = hue(&phrase.alone, answer, model);
        let pale = |value: u8| 255 - (f32::from(255 - value) * strength.clamp(0.0, 1.0)) as u8;
        let mut tooltip = format!("{}\nalone: {}", text.words_of(phrase), phrase.alone);
        if let Some(effect) = phrase.effect {
            tooltip += &format!("\neffect on the answer: {effect:+.2}");
        }
        Badge {
            text: format!("{:.2}", phrase.alone.verdict().1),
            colour: colour.map(pale),
            tooltip,
        }
    };
    badged_tree_svg(&text.tree, &text.tokens, &Vec::from_iter(text.phrases.iter().map(badge)))
}

fn chip([red, green, blue]: Colour, text: &str) -> String {
    format!(
        r#"<span class="chip" style="background:rgb({red},{green},{blue})">{}</span>"#,
        escaped(text)
    )
}

fn legend(model: &SentenceModel) -> String {
    let chips = match (model.task(), model.labels()) {
        (Task::Scores { offset, .. }, _) => {
            vec![
                chip(ORANGE, &format!("below {offset:.2}")),
                chip(BLUE, &format!("above {offset:.2}")),
            ]
        }
        (_, labels) if labels.len() <= PALETTE.len() => {
            labels.iter().zip(PALETTE).map(|(label, colour)| chip(colour, label)).collect()
        }
        _ => vec![chip(BLUE, "the answer's label"), chip(ORANGE, "another label")],
    };
    chips.join(" ")
}

/// The short phrases without which the answer would change most.
fn strongest(texts: &[ExplainedText]) -> String {
    let mut effects = Vec::new();
    for text in texts {
        let short = text.phrases.iter().filter(|phrase| phrase.span.len() <= MAX_LISTED_TOKENS);
        effects.extend(short.filter_map(|phrase| Some((phrase.effect?, text.words_of(phrase)))));
    }
    effects.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    let item = |(effect, words): &(f32, String)| format!("<q>{}</q> {effect:+.2}", escaped(words));
    match Vec::from_iter(effects.iter().take(STRONGEST).map(item)).join(", ") {
        list if list.is_empty() => list,
        list => format!("<p>Most effect: {list}</p>"),
    }
}

impl SentenceModel {
    /// Draws this model's explanations as coloured trees, in one picture.
    pub fn explanation_picture(&self, explanations: &[Explanation]) -> Svg {
        Svg::stack(explanations.iter().flat_map(|Explanation { answer, texts }| {
            texts.iter().map(move |text| tree(text, answer, self))
        }))
    }

    /// The coloured trees with a legend, as HTML to put within a page.
    pub fn explanation_html(&self, explanations: &[Explanation]) -> String {
        let mut body = format!("<p>{}</p>\n", legend(self));
        for Explanation { answer, texts } in explanations {
            let whole = |text: &ExplainedText| {
                escaped(&text.words_of(&text.phrases[text.phrases.len() - 1]))
            };
            let title = Vec::from_iter(texts.iter().map(whole)).join(" / ");
            let label = chip(hue(answer, answer, self).0, &answer.to_string());
            body += &format!("<section><h2>{label} {title}</h2>");
            for text in texts {
                body += &format!(r#"<div class="tree">{}</div>"#, tree(text, answer, self));
            }
            body += &format!("{}</section>\n", strongest(texts));
        }
        body
    }

    /// The same as a whole page, which needs no other file.
    pub fn explanation_page(&self, explanations: &[Explanation]) -> String {
        PAGE.replace("{{body}}", &self.explanation_html(explanations))
    }
}
