//! The tokens of a Ninja manifest.

/// A value or path before its variables are expanded.
pub(super) type Template = Vec<Piece>;

#[derive(Debug, Clone)]
pub(super) enum Piece {
    Text(String),
    Variable(String),
}

/// A syntax error: its offset and what is wrong.
pub(super) type Fault = (usize, String);

pub(super) struct Lexer<'a> {
    source: &'a [u8],
    pub(super) at: usize,
}

impl<'a> Lexer<'a> {
    pub(super) fn new(source: &'a [u8]) -> Self {
        Self { source, at: 0 }
    }

    pub(super) fn fail<T>(&self, message: &str) -> Result<T, Fault> {
        Err((self.at, message.to_owned()))
    }

    fn peek(&self) -> Option<u8> {
        self.source.get(self.at).copied()
    }

    fn take(&mut self, text: &str) -> bool {
        let found = self.source[self.at..].starts_with(text.as_bytes());
        self.at += if found { text.len() } else { 0 };
        found
    }

    fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a [u8] {
        let start = self.at;
        while self.peek().is_some_and(&wanted) {
            self.at += 1;
        }
        &self.source[start..self.at]
    }

    fn take_text(&mut self, wanted: impl Fn(u8) -> bool) -> String {
        String::from_utf8_lossy(self.take_while(wanted)).into_owned()
    }

    fn take_newline(&mut self) -> bool {
        self.take("\n") || self.take("\r\n")
    }

    fn skip_spaces(&mut self) {
        while self.take(" ") || self.take("$\n") || self.take("$\r\n") {}
    }

    /// Passes `token` and the spaces after it, if it is next.
    pub(super) fn token(&mut self, token: &str) -> bool {
        let found = self.take(token);
        self.skip_spaces();
        found
    }

    pub(super) fn expect(&mut self, token: &str) -> Result<(), Fault> {
        if self.token(token) {
            Ok(())
        } else {
            self.fail(&format!("expected `{token}`"))
        }
    }

    /// Passes a lone `|`, which `||` and `|@` are not.
    pub(super) fn pipe(&mut self) -> bool {
        !matches!(self.source.get(self.at + 1), Some(b'|' | b'@')) && self.token("|")
    }

    pub(super) fn end_of_line(&mut self) -> Result<(), Fault> {
        if self.take_newline() || self.peek().is_none() {
            Ok(())
        } else {
            self.fail("expected the end of the line")
        }
    }

    /// Passes blank lines and comments. Tells whether the next line is indented; `None` at the end.
    pub(super) fn next_line_is_indented(&mut self) -> Option<bool> {
        loop {
            let line = self.at;
            let indented = !self.take_while(|byte| byte == b' ').is_empty();
            if self.take("#") {
                self.take_while(|byte| byte != b'\n');
            }
            if !self.take_newline() {
                self.peek()?;
                self.at = line;
                return Some(indented);
            }
        }
    }

    pub(super) fn identifier(&mut self) -> Result<String, Fault> {
        self.skip_spaces();
        let name = self.take_text(|byte| is_name_byte(byte) || byte == b'.');
        if name.is_empty() {
            return self.fail("expected a name");
        }
        self.skip_spaces();
        Ok(name)
    }

    /// `= value` and the end of its line.
    pub(super) fn assigned_value(&mut self) -> Result<Template, Fault> {
        self.expect("=")?;
        let value = self.template(b"")?;
        self.end_of_line()?;
        Ok(value)
    }

    /// One path, and where it ends; empty if none is next.
    pub(super) fn path(&mut self) -> Result<(Template, usize), Fault> {
        let path = (self.template(b" :|")?, self.at);
        self.skip_spaces();
        Ok(path)
    }

    /// Adds the paths that come next to `paths`.
    pub(super) fn paths(&mut self, paths: &mut Vec<Template>) -> Result<(), Fault> {
        loop {
            match self.path()?.0 {
                path if path.is_empty() => return Ok(()),
                path => paths.push(path),
            }
        }
    }

    fn template(&mut self, stops: &[u8]) -> Result<Template, Fault> {
        let mut pieces = Vec::new();
        loop {
            let text = self
                .take_text(|byte| !matches!(byte, b'$' | b'\n' | b'\r') && !stops.contains(&byte));
            if !text.is_empty() {
                pieces.push(Piece::Text(text));
            }
            if !self.take("$") {
                return Ok(pieces);
            }
            if self.take_newline() {
                self.take_while(|byte| byte == b' ');
            } else {
                pieces.push(self.after_dollar()?);
            }
        }
    }

    fn after_dollar(&mut self) -> Result<Piece, Fault> {
        for (escape, text) in [("$", "$"), (" ", " "), (":", ":"), ("^", "\n")] {
            if self.take(escape) {
                return Ok(Piece::Text(text.to_owned()));
            }
        }
        let braced = self.take("{");
        let name = self.take_text(|byte| is_name_byte(byte) || (braced && byte == b'.'));
        if name.is_empty() || (braced && !self.take("}")) {
            return self.fail("`$` starts neither an escape nor a variable");
        }
        Ok(Piece::Variable(name))
    }
}

fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}
