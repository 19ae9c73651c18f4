//! Bytes that are not UTF-8, carried through as they are.
//!
//! Each is kept as the character of the same number, after a noncharacter that Unicode reserves for a
//! program's own use. Numbers and separators are ASCII, so no encoding has to be guessed.

use std::borrow::Cow;

const MARK: char = '\u{fdd0}';

/// Moves `bytes` to the end of `text`, but for a character that more bytes may complete. Returns where in
/// the text the first undecoded byte went.
pub(crate) fn decode(bytes: &mut Vec<u8>, is_last: bool, text: &mut String) -> Option<usize> {
    let (mut rest, mut first) = (&bytes[..], None);
    while let Some(&byte) = rest.first() {
        let (valid, is_cut) = match str::from_utf8(rest) {
            Ok(all) => (all, false),
            Err(error) => (
                str::from_utf8(&rest[..error.valid_up_to()]).unwrap_or_default(),
                error.error_len().is_none(),
            ),
        };
        if valid.is_empty() && is_cut && !is_last {
            break;
        } else if valid.is_empty() {
            first.get_or_insert(text.len());
            text.extend([MARK, char::from(byte)]);
        }
        text.push_str(valid);
        rest = &rest[valid.len().max(1)..];
    }
    bytes.drain(..bytes.len() - rest.len());
    first
}

pub(crate) fn is_in(text: &str) -> bool {
    !text.is_ascii() && text.contains(MARK)
}

/// The bytes that the text was read from.
pub(crate) fn restored(text: &str) -> Cow<'_, [u8]> {
    if !is_in(text) {
        return text.as_bytes().into();
    }
    let (mut bytes, mut letters) = (Vec::with_capacity(text.len()), text.chars().peekable());
    while let Some(letter) = letters.next() {
        match letters.next_if(|next| letter == MARK && ('\u{80}'..='\u{ff}').contains(next)) {
            Some(byte) => bytes.push(byte as u8),
            None => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes.into()
}

/// For names and messages, where undecoded bytes are shown as Latin-1.
pub(crate) fn readable(text: &str) -> String {
    text.replace(MARK, "")
}
