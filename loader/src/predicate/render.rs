//! Writes a predicate out as text, without recursion.

use super::Node;

/// What a node puts around and between its operands.
#[derive(Default)]
pub(super) struct Text {
    pub start: String,
    /// After the first operand, and after the others.
    pub separators: [String; 2],
    pub end: String,
}

impl Text {
    pub fn leaf(start: String) -> Self {
        Self {
            start,
            ..Self::default()
        }
    }

    pub fn list(start: String, separator: &str, end: &str) -> Self {
        Self {
            start,
            separators: [separator; 2].map(str::to_owned),
            end: end.to_owned(),
        }
    }
}

/// `None` if `text_of` has none for some node.
pub(super) fn render(
    predicate: &[Node<'_>],
    text_of: impl Fn(&Node<'_>) -> Option<Text>,
) -> Option<String> {
    let mut rendered = String::new();
    // Each node that has not ended: its position, its text, and its operands so far.
    let mut open: Vec<(usize, Text, usize)> = Vec::new();
    for (position, node) in predicate.iter().enumerate() {
        while let Some((_, text, _)) = open.pop_if(|(at, ..)| Some(*at) != node.parent) {
            rendered += &text.end;
        }
        if let Some((_, parent, operands)) = open.last_mut() {
            if *operands > 0 {
                rendered += &parent.separators[usize::from(*operands > 1)];
            }
            *operands += 1;
        }
        let text = text_of(node)?;
        rendered += &text.start;
        open.push((position, text, 0));
    }
    rendered.extend(open.into_iter().rev().map(|(_, text, _)| text.end));
    Some(rendered)
}
