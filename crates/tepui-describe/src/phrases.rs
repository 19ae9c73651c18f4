//! Cutting text of any language into words and short phrases, by Unicode's rules (UAX #29).
//!
//! Where a script has no spaces, those rules give single characters, and the "phrases" of several are its words.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;
use unicode_segmentation::UnicodeSegmentation;

/// A text's subject shows in its first lines, and the rest would only cost time.
const MOST_BYTES: usize = 1000;
/// The room in a phrase: three words, six Chinese or Japanese characters, or twelve letters of Thai.
const ROOM: u8 = 12;
const WORD: u8 = 4;
const CHARACTER: u8 = 2;
const LETTER: u8 = 1;

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub hash: u64,
    span: Range<usize>,
    /// How much of a phrase's room it takes.
    size: u8,
    /// Whether only spaces or a hyphen part it from the one before.
    is_joined: bool,
}

impl Token {
    /// Whether it means something by itself.
    pub fn is_word(&self) -> bool {
        self.size == WORD
    }

    pub fn is_letter(&self) -> bool {
        self.size == LETTER
    }
}

/// The start of a text in lower case, and its tokens.
pub(crate) struct Tokens {
    text: String,
    tokens: Vec<Token>,
}

impl Tokens {
    pub fn of(text: &str) -> Self {
        let text = text[..text.floor_char_boundary(MOST_BYTES)].to_lowercase().replace('\u{2019}', "'");
        let (mut tokens, mut is_joined) = (Vec::<Token>::new(), false);
        for (start, part) in text.split_word_bound_indices() {
            let last = tokens.last_mut().filter(|last| last.span.end == start);
            if part.contains(char::is_alphabetic) {
                let size = part.chars().next().map_or(WORD, size_of_script);
                tokens.push(Token { hash: 0, span: start..start + part.len(), size, is_joined });
                is_joined = true;
            } else if let (Some(last), "#" | "+") = (last, part) {
                // As in C# and C++.
                last.span.end += 1;
            } else {
                // Numbers seldom name a subject, so they end a phrase as punctuation does.
                is_joined &= part == "-" || part.trim_matches(' ').is_empty();
            }
        }
        tokens.iter_mut().for_each(|token| token.hash = FxBuildHasher.hash_one(&text[token.span.clone()]));
        Self { text, tokens }
    }

    /// Every phrase with its hash. That of one token is the token's own.
    pub fn phrases(&self) -> impl Iterator<Item = (u64, &[Token])> {
        (0..self.tokens.len()).flat_map(move |first| {
            let grow = move |(hash, size): &mut (u64, u8), last: usize| {
                let token = &self.tokens[last];
                *hash = if last == first { token.hash } else { FxBuildHasher.hash_one((*hash, token.hash)) };
                *size += token.size;
                (*size <= ROOM && (last == first || token.is_joined))
                    .then(|| (*hash, &self.tokens[first..=last]))
            };
            (first..self.tokens.len()).scan((0, 0), grow)
        })
    }

    /// A phrase as the text spells it.
    pub fn spelled(&self, phrase: &[Token]) -> String {
        let text = &self.text[phrase[0].span.start..phrase[phrase.len() - 1].span.end];
        Vec::from_iter(text.split_whitespace()).join(" ")
    }
}

fn size_of_script(first: char) -> u8 {
    match first {
        // Thai, Lao, Tibetan, Myanmar and Khmer.
        '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' => LETTER,
        // Hiragana and the Han characters. A run of Katakana comes as one word.
        '\u{3040}'..='\u{309f}'
        | '\u{3400}'..='\u{9fff}'
        | '\u{f900}'..='\u{faff}'
        | '\u{20000}'..='\u{323af}' => CHARACTER,
        _ => WORD,
    }
}
