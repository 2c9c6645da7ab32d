//! Explicit specializations inside a class, which the vendor's compiler takes and g++ does not.
//!
//! `template <> void f<A>()` becomes an overload with the primary template's parameter, constrained to be `A`.

use std::ops::Range;

use crate::tokens::{Token, join, name_before, statement_start};

pub struct Overload {
    /// What replaces `template <>`.
    pub head: String,
    /// The tokens of `<A>`.
    pub argument: Range<usize>,
}

/// Where the body of the class around `index` starts.
fn class_around(tokens: &[Token], index: usize) -> Option<usize> {
    let mut depth = 0;
    let open = tokens[..index].iter().rposition(|token| {
        depth += i32::from(token.text == "}") - i32::from(token.text == "{");
        depth < 0
    })?;
    let head = &tokens[statement_start(tokens, open)..open];
    head.iter().any(|token| ["class", "struct"].contains(&token.text)).then_some(open)
}

/// The declaration that starts at `start`, up to its body or its end.
fn declaration<'a, 'text>(tokens: &'a [Token<'text>], start: usize) -> &'a [Token<'text>] {
    tokens[start..].split(|token| [";", "{"].contains(&token.text)).next().unwrap_or_default()
}

/// `start` is at `template <>`. It gives `None` unless that is a member function with one template parameter.
pub fn overload(tokens: &[Token], start: usize) -> Option<Overload> {
    let (class, own) = (class_around(tokens, start)?, declaration(tokens, start));
    let close = 3 + own.get(3..)?.windows(2).position(|pair| pair[0].text == ">" && pair[1].text == "(")?;
    let is_call_operator = own.windows(4).position(|run| join(run).replace(' ', "") == "operator()<");
    let open = is_call_operator
        .map(|at| at + 3)
        .or_else(|| Some(name_before(own, close + 1)? + 1))
        .filter(|&open| open < close)?;
    let name = own[is_call_operator.unwrap_or(open - 1)].text;
    let primary = (class..start).rev().filter(|&at| tokens[at].text == "template").find_map(|at| {
        let primary = declaration(tokens, at);
        let end = primary.iter().position(|token| token.text == ">").filter(|&end| end > 3)?;
        primary[end..].iter().any(|token| token.text == name).then(|| &primary[2..end])
    })?;
    let parameter = primary.split(|token| token.text == "=").next()?.last()?.text;
    let argument = join(&own[open + 1..close]);
    let condition = match primary[0].text {
        _ if primary.iter().any(|token| token.text == ",") => return None,
        "class" | "typename" => format!("__is_same({parameter}, {argument})"),
        _ => format!("{parameter} == ({argument})"),
    };
    Some(Overload {
        head: format!("template <{}> requires({condition})", join(primary)),
        argument: start + open..start + close + 1,
    })
}
