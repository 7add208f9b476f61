//! Refuses source that nests too deep before the parser sees it. The parser has no limit of its
//! own, and takes kilobytes of stack for each level.

use ruff_python_ast::token::TokenKind;
use ruff_python_parser::Mode;
use ruff_python_parser::lexer::lex;

pub(super) const MAX_NESTING: usize = 128;
/// A chain such as `- - - 1` nests without brackets, at most one level for each token.
const MAX_PENDING_TOKENS: usize = 8 * MAX_NESTING;

/// The tokens of the expressions that have begun and not ended.
#[derive(Clone, Copy, Default)]
struct Pending {
    tokens: usize,
    /// How many of them a comma leaves pending.
    before_item: usize,
}

pub(super) fn is_too_deep(text: &str) -> bool {
    let mut lexer = lex(text, Mode::Module);
    // For each open bracket, the one that closes it and what was pending outside.
    let mut brackets: Vec<(TokenKind, Pending)> = Vec::new();
    let mut pending = Pending::default();
    while brackets.len() <= MAX_NESTING && pending.tokens <= MAX_PENDING_TOKENS {
        match lexer.next_token() {
            TokenKind::EndOfFile => return false,
            TokenKind::Comment | TokenKind::NonLogicalNewline | TokenKind::String => {}
            TokenKind::Newline if brackets.is_empty() => pending = Pending::default(),
            TokenKind::Comma => pending.tokens = pending.before_item,
            token => {
                pending.tokens += 1;
                if let Some(closing) = closing_bracket(token) {
                    brackets.push((closing, pending));
                    pending.before_item = pending.tokens;
                } else if token == TokenKind::Lambda {
                    // The commas between its parameters do not end it.
                    pending.before_item = pending.tokens;
                } else if let Some((_, outside)) = brackets.pop_if(|open| open.0 == token) {
                    pending = outside;
                }
            }
        }
    }
    true
}

fn closing_bracket(opening: TokenKind) -> Option<TokenKind> {
    match opening {
        TokenKind::Lpar => Some(TokenKind::Rpar),
        TokenKind::Lsqb => Some(TokenKind::Rsqb),
        TokenKind::Lbrace => Some(TokenKind::Rbrace),
        _ => None,
    }
}
