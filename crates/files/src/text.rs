//! Making users' text safe to put in messages, terminals and spreadsheets.

const EXCERPT_LETTERS: usize = 60;

/// The start of `text`, for quoting in a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(EXCERPT_LETTERS) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text),
    }
}

/// Replaces with `�` the characters that would steer a terminal or that XML forbids. Tabs stay.
pub fn printable(text: &str) -> String {
    let is_unsafe = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    text.replace(|letter| is_unsafe(letter) && letter != '\t', "\u{fffd}")
}

/// A CSV cell that a spreadsheet will not run as a formula. A number stays as it is.
pub fn spreadsheet_safe(text: &str) -> String {
    let is_formula =
        text.starts_with(['=', '+', '-', '@', '\t', '\r']) && text.parse::<f64>().is_err();
    if is_formula { format!("'{text}") } else { text.to_owned() }
}
