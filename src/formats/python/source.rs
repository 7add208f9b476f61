//! Parses Python source, and keeps the syntax trees for as long as values refer to them.

use std::cell::{Cell, OnceCell};

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{Expr, ExprContext, ModModule, Pattern, PySourceType, Stmt};

use super::nesting::{self, MAX_NESTING};

/// Files and expressions for one package; real ones need about fifty.
const MAX_TREES: usize = 256;
const MAX_SOURCE_BYTES: usize = 4 << 20;

/// A `target["key"] = ...` within a function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct KeyAssignment {
    pub(crate) function: String,
    pub(crate) target: String,
    pub(crate) key: String,
}

pub(super) struct Trees {
    slots: Vec<OnceCell<ModModule>>,
    used: Cell<usize>,
}

impl Default for Trees {
    fn default() -> Self {
        Self {
            slots: vec![OnceCell::new(); MAX_TREES],
            used: Cell::new(0),
        }
    }
}

impl Trees {
    pub(super) fn parse(&self, text: &str) -> Result<(&[Stmt], Vec<KeyAssignment>), String> {
        if text.len() > MAX_SOURCE_BYTES {
            return Err(format!("it is larger than {} MiB", MAX_SOURCE_BYTES >> 20));
        }
        let slot = self
            .slots
            .get(self.used.get())
            .ok_or("too many modules are imported")?;
        let too_deep = || format!("it nests deeper than {MAX_NESTING} levels");
        if nesting::is_too_deep(text) {
            return Err(too_deep());
        }
        let parsed = ruff_python_parser::parse_unchecked_source(text, PySourceType::Python);
        let mut survey = Survey::default();
        survey.visit_body(parsed.suite());
        let key_assignments = survey.key_assignments;
        if survey.too_deep {
            // Dropping a tree recurses as deep as the tree is.
            std::mem::forget(parsed);
            return Err(too_deep());
        }
        if let Some(error) = parsed.errors().first() {
            let before = text.bytes().take(error.location.start().to_usize());
            let line = before.filter(|&byte| byte == b'\n').count() + 1;
            return Err(format!(
                "it is not valid Python: line {line}: {}",
                error.error
            ));
        }
        self.used.set(self.used.get() + 1);
        Ok((
            &slot.get_or_init(|| parsed.into_syntax()).body,
            key_assignments,
        ))
    }
}

/// One walk over a tree: bounds its depth and notes the keys that functions assign.
#[derive(Default)]
struct Survey<'a> {
    depth: usize,
    too_deep: bool,
    function: Option<&'a str>,
    key_assignments: Vec<KeyAssignment>,
}

impl Survey<'_> {
    fn descend(&mut self, walk: impl FnOnce(&mut Self)) {
        if self.depth == MAX_NESTING {
            self.too_deep = true;
            return;
        }
        self.depth += 1;
        walk(self);
        self.depth -= 1;
    }
}

impl<'a> Visitor<'a> for Survey<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        let outer = self.function;
        if let Stmt::FunctionDef(function) = statement {
            self.function = Some(function.name.as_str());
        }
        self.descend(|survey| visitor::walk_stmt(survey, statement));
        self.function = outer;
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        if let Some(function) = self.function
            && let Expr::Subscript(subscript) = expression
            && subscript.ctx == ExprContext::Store
            && let (Expr::Name(target), Expr::StringLiteral(key)) =
                (&*subscript.value, &*subscript.slice)
        {
            self.key_assignments.push(KeyAssignment {
                function: function.to_owned(),
                target: target.id.to_string(),
                key: key.value.to_str().to_owned(),
            });
        }
        self.descend(|survey| visitor::walk_expr(survey, expression));
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        self.descend(|survey| visitor::walk_pattern(survey, pattern));
    }
}
