//! Scalars, keys, anchors and aliases.

use std::ops::Range;

use wide::i8x16;

use super::{Declined, Reader, Step, require};
use crate::formats::span::Span;
use crate::formats::yaml::sink::Sink;

/// libyaml gives up on a key after 1,024 bytes.
const LONGEST_KEY: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    Block,
    Flow,
}

/// A scalar on one line.
struct Token {
    content: Range<usize>,
    end: usize,
    quoted: bool,
}

impl<'a, S: Sink> Reader<'a, S> {
    pub(super) fn at_key(&self) -> bool {
        self.token(Context::Block)
            .is_ok_and(|token| self.is_colon_at(token.end))
    }

    /// Reads a key and its colon.
    pub(super) fn key(&mut self, context: Context) -> Step {
        let token = self.token(context)?;
        require(self.is_colon_at(token.end) && token.end - self.at < LONGEST_KEY)?;
        self.deliver(&token)?;
        self.at += 1;
        Ok(())
    }

    pub(super) fn scalar(&mut self, context: Context) -> Step {
        if context == Context::Flow && self.peek() == b'\'' {
            return self.folded_quote();
        }
        let token = self.token(context)?;
        if context == Context::Flow && !token.quoted && self.continuation(token.end).is_some() {
            return self.folded_scalar(token);
        }
        self.deliver(&token)
    }

    /// Reads an anchor and the spaces after it, if one is here.
    pub(super) fn anchor(&mut self) -> Step<bool> {
        if self.peek() != b'&' {
            return Ok(false);
        }
        let (name, span) = self.name()?;
        require(self.is_blank_at(self.at))?;
        self.sink.anchor(name, span)?;
        self.anchor_start = Some(span.start as usize);
        self.skip_spaces();
        Ok(true)
    }

    pub(super) fn alias(&mut self) -> Step {
        let (name, span) = self.name()?;
        self.last_node_end = self.at;
        Ok(self.sink.alias(name, span)?)
    }

    fn name(&mut self) -> Step<(&'a str, Span)> {
        let start = self.at;
        self.at += 1;
        while self.peek().is_ascii_alphanumeric() || matches!(self.peek(), b'_' | b'-') {
            self.at += 1;
        }
        require(self.at > start + 1 && self.anchor_start.is_none())?;
        Ok((self.slice(start + 1..self.at)?, Span::new(start, self.at)))
    }

    fn deliver(&mut self, token: &Token) -> Step {
        let start = self.anchor_start.take().unwrap_or(self.at);
        (self.at, self.last_node_end) = (token.end, token.end);
        Ok(self.sink.scalar(
            self.slice(token.content.clone())?,
            token.quoted,
            Span::new(start, token.end),
        )?)
    }

    /// A plain scalar that an emitter wrapped, such as `Device` and `740c` on two lines.
    fn folded_scalar(&mut self, mut token: Token) -> Step {
        let start = self.anchor_start.take().unwrap_or(self.at);
        self.folded.clear();
        self.folded.push_str(self.slice(token.content)?);
        while let Some((line, content)) = self.continuation(token.end) {
            (self.line, self.at) = (line, content);
            require(!self.at_document_marker())?;
            token = self.token(Context::Flow)?;
            require(!token.quoted)?;
            self.folded.push(' ');
            self.folded.push_str(self.slice(token.content)?);
        }
        (self.at, self.last_node_end) = (token.end, token.end);
        Ok(self
            .sink
            .scalar(&self.folded, false, Span::new(start, token.end))?)
    }

    /// A scalar in single quotes, which an emitter may have wrapped, as it does product names.
    fn folded_quote(&mut self) -> Step {
        let start = self.anchor_start.take().unwrap_or(self.at);
        self.folded.clear();
        self.at += 1;
        loop {
            let end = self.literal_end(self.at, b'\'');
            let piece = self.slice(self.at..end)?;
            if self.peek_at(end) == b'\'' {
                self.folded.push_str(piece);
                (self.at, self.last_node_end) = (end + 1, end + 1);
                return Ok(self
                    .sink
                    .scalar(&self.folded, true, Span::new(start, self.at))?);
            }
            // A blank line would be kept as a line end.
            require(!piece.is_empty())?;
            self.folded.push_str(piece.trim_end_matches(' '));
            self.folded.push(' ');
            (self.line, self.at) = self.continuation(end).ok_or(Declined)?;
            require(!self.at_document_marker())?;
        }
    }

    /// Where the bytes end that stand for themselves between two `quote`s.
    fn literal_end(&self, start: usize, quote: u8) -> usize {
        let is_literal =
            |&&byte: &&u8| matches!(byte, b' '..=b'~') && byte != quote && byte != b'\\';
        start + self.text[start..].iter().take_while(is_literal).count()
    }

    /// The next line and its first content, if a plain scalar that ends at `end` goes on there.
    fn continuation(&self, end: usize) -> Option<(usize, usize)> {
        let spaces_from = |at: usize| {
            at + self.text[at..]
                .iter()
                .take_while(|&&byte| byte == b' ')
                .count()
        };
        let line_end = spaces_from(end);
        let line = match self.text[line_end..] {
            [b'\n', ..] => line_end + 1,
            [b'\r', b'\n', ..] => line_end + 2,
            _ => return None,
        };
        let content = spaces_from(line);
        (!b",]}#".contains(&self.peek_at(content))).then_some((line, content))
    }

    fn is_colon_at(&self, at: usize) -> bool {
        self.peek_at(at) == b':' && self.is_blank_at(at + 1)
    }

    fn slice(&self, range: Range<usize>) -> Step<&'a str> {
        std::str::from_utf8(&self.text[range]).map_err(|_| Declined)
    }

    fn token(&self, context: Context) -> Step<Token> {
        match self.peek() {
            quote @ (b'\'' | b'"') => {
                let start = self.at + 1;
                let close = self.literal_end(start, quote);
                require(self.peek_at(close) == quote)?;
                Ok(Token {
                    content: start..close,
                    end: close + 1,
                    quoted: true,
                })
            }
            b'-' if self.peek_at(self.at + 1).is_ascii_alphanumeric()
                || self.peek_at(self.at + 1) == b'.' =>
            {
                self.plain(context)
            }
            first if first.is_ascii_alphanumeric() || b"_./~+".contains(&first) => {
                self.plain(context)
            }
            _ => Err(Declined),
        }
    }

    fn plain(&self, context: Context) -> Step<Token> {
        let mut at = self.at;
        let mut end = at;
        loop {
            if context == Context::Block {
                let word = unbroken_length(&self.text[at..]);
                if word > 0 && self.text[at] != b'#' {
                    at += word;
                    end = at;
                }
            }
            match self.peek_at(at) {
                b' ' => at += 1,
                b'\n' | b'\r' => break,
                b'#' if at > end => break,
                b':' if self.is_blank_at(at + 1) => break,
                b',' | b']' | b'}' if context == Context::Flow => break,
                b':' | b'?' | b'[' | b'{' if context == Context::Flow => return Err(Declined),
                b'!'..=b'~' => {
                    at += 1;
                    end = at;
                }
                _ => return Err(Declined),
            }
        }
        Ok(Token {
            content: self.at..end,
            end,
            quoted: false,
        })
    }
}

/// How many leading bytes can neither end a plain scalar nor be refused in one; at the very end of
/// the text, fewer. Kernel names run to hundreds of bytes.
#[inline]
fn unbroken_length(text: &[u8]) -> usize {
    let mut length = 0;
    for block in text.as_chunks::<16>().0 {
        // Signed, so that what is not ASCII is below the space too.
        let bytes = i8x16::from_array(block.map(u8::cast_signed));
        let all = |byte: u8| i8x16::splat(byte.cast_signed());
        let breaks = bytes.simd_lt(all(b'!')) | bytes.simd_eq(all(0x7f)) | bytes.simd_eq(all(b':'));
        match breaks.to_bitmask() {
            0 => length += block.len(),
            mask => return length + mask.trailing_zeros() as usize,
        }
    }
    length
}
