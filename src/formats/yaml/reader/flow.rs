//! Nodes that need no indentation: scalars, aliases, and collections in brackets.

use super::token::Context;
use super::{Declined, Reader, Step, require};
use crate::formats::yaml::sink::{Collection, Sink};

impl<S: Sink> Reader<'_, S> {
    pub(super) fn flow_node(&mut self, context: Context) -> Step {
        match self.peek() {
            b'[' => self.flow_collection(Collection::Sequence, b']'),
            b'{' => self.flow_collection(Collection::Mapping, b'}'),
            b'*' => self.alias(),
            _ => self.scalar(context),
        }
    }

    fn flow_collection(&mut self, collection: Collection, closer: u8) -> Step {
        self.open(collection)?;
        self.at += 1;
        self.skip_flow_space()?;
        while self.peek() != closer {
            if collection == Collection::Mapping {
                self.key(Context::Flow)?;
                self.skip_flow_space()?;
            }
            if self.anchor()? {
                self.skip_flow_space()?;
            }
            self.flow_node(Context::Flow)?;
            self.skip_flow_space()?;
            match self.peek() {
                b',' => {
                    self.at += 1;
                    self.skip_flow_space()?;
                }
                byte if byte == closer => {}
                _ => return Err(Declined),
            }
        }
        self.at += 1;
        self.last_node_end = self.at;
        self.close()
    }

    fn skip_flow_space(&mut self) -> Step {
        self.skip_spaces();
        if self.at_line_end() {
            self.pass_line_end()?;
            self.skip_blank_lines()?;
            require(self.at < self.text.len() && !self.at_document_marker())?;
        }
        Ok(())
    }
}
