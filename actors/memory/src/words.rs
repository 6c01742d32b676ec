//! Turns what someone typed into words for the index, none of which can be read as its syntax.

const MOST_WORDS: usize = 12;
/// In nearly every text, so they would match all and rank nothing.
const FILLERS: &[&str] = &[
    "a", "an", "and", "are", "as", "at", "be", "by", "can", "do", "does", "for", "from", "how",
    "i", "in", "is", "it", "me", "my", "of", "on", "or", "please", "that", "the", "this", "to",
    "we", "what", "with", "you", "con", "de", "del", "el", "en", "es", "la", "las", "los", "para",
    "por", "que", "un", "una", "y",
];

/// Scripts that put no spaces between words are indexed by the character.
pub fn spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\u{0e00}'..='\u{0e7f}' | '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' => {
                spaced.extend([' ', letter, ' '])
            }
            _ => spaced.push(letter),
        }
    }
    spaced
}

/// Each as a quoted phrase.
pub fn phrases(text: &str) -> Vec<String> {
    let text = text.to_lowercase();
    let mut words: Vec<&str> = Vec::new();
    for word in text
        .split(|letter: char| !letter.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(500)
    {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    if !words.iter().all(|word| FILLERS.contains(word)) {
        words.retain(|word| !FILLERS.contains(word));
    }
    // Of a long prompt, the long words say most.
    words.sort_by_key(|word| std::cmp::Reverse(word.len()));
    words.into_iter().take(MOST_WORDS).map(|word| format!("\"{}\"", spaced(word))).collect()
}
