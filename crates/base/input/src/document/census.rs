//! Counts a TOML text's tokens, so that one whose tree would be too deep or too large is refused before it is built.

use toml_parser::lexer::TokenKind;

/// Of brackets and dotted keys together. The parser bounds each alone, which leaves their product too deep for a
/// small stack.
const MAX_DEPTH: usize = 16;
/// Of tables and lists. The largest manifest has 4,096 tables, each with five lists.
const MAX_CONTAINERS: usize = 100_000;
/// Of keys and values. Only lists of scales come near it, and real ones fill a manifest's 4 MiB first.
const MAX_WORDS: usize = 1_000_000;

#[derive(Default)]
pub(super) struct Census {
    /// For each open bracket, whether it is a list's.
    open: Vec<bool>,
    dots: usize,
    /// A dot in a value is a decimal point, and one in a key makes a table.
    in_value: bool,
    after_dot: bool,
    tokens: usize,
    containers: usize,
    words: usize,
}

impl Census {
    /// Fails at the token that passes a limit.
    pub fn count(&mut self, token: TokenKind) -> Result<(), String> {
        self.tokens += 1;
        match token {
            TokenKind::LeftSquareBracket | TokenKind::LeftCurlyBracket => {
                self.in_value &= token == TokenKind::LeftSquareBracket;
                self.open.push(self.in_value);
                self.containers += 1;
            }
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => _ = self.open.pop(),
            TokenKind::Dot => {
                self.dots += 1;
                self.containers += usize::from(!self.in_value);
            }
            TokenKind::Equals | TokenKind::Comma | TokenKind::Newline => {
                self.dots = 0;
                self.in_value = token == TokenKind::Equals || self.open.last() == Some(&true);
            }
            TokenKind::Whitespace | TokenKind::Comment | TokenKind::Eof => {}
            _ => self.words += usize::from(!self.after_dot),
        }
        self.after_dot = token == TokenKind::Dot;
        if self.open.len() + self.dots > MAX_DEPTH {
            Err(format!("brackets and dotted keys nest deeper than {MAX_DEPTH}"))
        } else if self.containers > MAX_CONTAINERS {
            Err(format!("a file holds at most {MAX_CONTAINERS} tables and lists"))
        } else if self.words > MAX_WORDS {
            Err(format!("a file holds at most {MAX_WORDS} keys and values"))
        } else {
            Ok(())
        }
    }

    /// The most that the parser's lists, its tree and our fields take, apart from copies of the text.
    pub fn tree_bytes(&self) -> usize {
        self.tokens * 96 + self.words * 256 + self.containers * 1280
    }
}

#[cfg(test)]
mod tests {
    use crate::document::read;

    fn refusal(source: &str) -> Option<String> {
        read(source, ["a"], |_| Ok(())).err().map(|mistake| mistake.cause)
    }

    #[test]
    fn a_text_with_too_much_in_it_is_refused() {
        let list = |item: &str, count| format!("a = [{}]", item.repeat(count));
        let dotted: String = (0..100_001).map(|number| format!("{number}.1 = 1\n")).collect();
        for source in [list("{},", 100_000), list("[],", 100_000), list("{1.1=1},", 50_000), dotted] {
            assert_eq!(refusal(&source).unwrap(), "a file holds at most 100000 tables and lists");
        }
        assert_eq!(refusal(&list("1,", 1_000_000)).unwrap(), "a file holds at most 1000000 keys and values");
    }

    #[test]
    fn a_decimal_point_makes_no_table() {
        assert_eq!(refusal(&format!("a = [{}]", "0.5,\n".repeat(100_001))), None);
    }
}
