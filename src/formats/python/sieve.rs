//! Skips the idle rounds of a loop that searches among integers.
//!
//! ```python
//! for a in range(1, n + 1):
//!     b = n // a
//!     if a * b == n:
//!         ...
//! ```
//!
//! Upstream lists its work groups so, in 34,000 rounds of which one in twenty does anything.
//! Evaluated in the general way, they cost as much as all the rest of its tables.

use ruff_python_ast::{CmpOp, Expr, Operator, Stmt, StmtFor};

use super::heap::Value;
use super::interpreter::Interpreter;
use super::operators::integer;

/// Integer arithmetic on numbered cells. The first cell is the loop's variable.
pub(super) struct Sieve<'a> {
    cells: Vec<i64>,
    names: Vec<(&'a str, usize)>,
    /// The names that are bound outside the loop's arithmetic.
    inputs: Vec<(&'a str, usize)>,
    steps: Vec<Step>,
    /// The cells that are equal in a round that does something.
    test: (usize, usize),
}

/// One operation on two cells.
struct Step {
    left: usize,
    operator: Operator,
    right: usize,
    result: usize,
}

impl<'a> Sieve<'a> {
    pub(super) fn of(repeat: &'a StmtFor) -> Option<Self> {
        let (Stmt::If(choice), assignments) = repeat.body.split_last()? else {
            return None;
        };
        let test = choice
            .test
            .as_compare_expr()
            .filter(|_| choice.elif_else_clauses.is_empty())?;
        let ([CmpOp::Eq], [right]) = (&test.ops[..], &test.comparators[..]) else {
            return None;
        };
        let variable = repeat.target.as_name_expr()?.id.as_str();
        let mut sieve = Self {
            cells: vec![0],
            names: vec![(variable, 0)],
            inputs: Vec::new(),
            steps: Vec::new(),
            test: (0, 0),
        };
        for statement in assignments {
            let assignment = statement.as_assign_stmt()?;
            let [Expr::Name(target)] = &assignment.targets[..] else {
                return None;
            };
            let cell = sieve.compile(&assignment.value)?;
            // A name that was read before carries a value from one round to the next.
            if sieve.cell_of(&target.id).is_some() {
                return None;
            }
            sieve.names.push((target.id.as_str(), cell));
        }
        sieve.test = (sieve.compile(&test.left)?, sieve.compile(right)?);
        Some(sieve)
    }

    fn cell_of(&self, name: &str) -> Option<usize> {
        self.names
            .iter()
            .find(|known| known.0 == name)
            .map(|known| known.1)
    }

    /// The cell that will hold the expression's value.
    fn compile(&mut self, expression: &'a Expr) -> Option<usize> {
        const MAX_CELLS: usize = 32;
        if let Some(cell) = expression
            .as_name_expr()
            .and_then(|name| self.cell_of(&name.id))
        {
            return Some(cell);
        }
        let cell = Some(self.cells.len()).filter(|&cell| cell < MAX_CELLS)?;
        self.cells.push(0);
        match expression {
            Expr::NumberLiteral(number) => self.cells[cell] = number.value.as_int()?.as_i64()?,
            Expr::Name(name) => {
                self.names.push((name.id.as_str(), cell));
                self.inputs.push((name.id.as_str(), cell));
            }
            Expr::BinOp(operation) => {
                let step = Step {
                    left: self.compile(&operation.left)?,
                    operator: operation.op,
                    right: self.compile(&operation.right)?,
                    result: cell,
                };
                self.steps.push(step);
            }
            _ => return None,
        }
        Some(cell)
    }

    fn passes(&mut self, item: Value) -> Option<bool> {
        let Value::Int(number) = item else {
            return None;
        };
        self.cells[0] = number;
        for step in &self.steps {
            let (left, right) = (self.cells[step.left], self.cells[step.right]);
            self.cells[step.result] = integer(left, step.operator, right)?;
        }
        Some(self.cells[self.test.0] == self.cells[self.test.1])
    }

    /// How many of the coming rounds certainly do nothing. The last round is never among them,
    /// since it leaves its variables behind.
    pub(super) fn idle_rounds(
        &mut self,
        interpreter: &mut Interpreter<'a>,
        coming: &[Value],
    ) -> usize {
        for &(name, cell) in &self.inputs {
            let Some(Value::Int(number)) = interpreter.look_up(name) else {
                return 0;
            };
            self.cells[cell] = number;
        }
        let before_last = &coming[..coming.len().saturating_sub(1)];
        before_last
            .iter()
            .take_while(|&&item| self.passes(item) == Some(false))
            .count()
    }
}
