//! Reads numbers and dates as people write them.

use jiff::civil::{Date, Time};

/// More digits than a float holds, or than an amount has: such a numeral is an identifier.
const MAX_DIGITS: usize = 15;
const UNITS: [char; 5] = ['$', '€', '£', '¥', '%'];
const MISSING: [&str; 8] = ["na", "n/a", "#n/a", "null", "none", "nan", "-", "–"];
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Decimal {
    Point,
    Comma,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Order {
    DayFirst,
    MonthFirst,
}

pub fn stands_for_nothing(text: &str) -> bool {
    MISSING.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// With its currency sign or `%`. `007` and `+34600` are no numbers.
pub fn number(text: &str, decimal: Decimal) -> Option<(f64, Option<char>)> {
    let (is_negative, rest) = signed(text);
    let unit = rest
        .chars()
        .next()
        .into_iter()
        .chain(rest.chars().next_back())
        .find(|letter| UNITS.contains(letter));
    let Some(unit) = unit else {
        return Some((numeral(rest, decimal)? * if is_negative { -1.0 } else { 1.0 }, None));
    };
    let (is_negative_within, rest) =
        signed(rest.strip_prefix(unit).or(rest.strip_suffix(unit))?.trim());
    Some((
        numeral(rest, decimal)? * if is_negative || is_negative_within { -1.0 } else { 1.0 },
        Some(unit),
    ))
}

fn signed(text: &str) -> (bool, &str) {
    text.strip_prefix(['-', '−']).map_or((false, text), |rest| (true, rest))
}

fn numeral(text: &str, decimal: Decimal) -> Option<f64> {
    let (point, group) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    let are_digits =
        |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    if are_digits(text) {
        return (text.len() <= MAX_DIGITS && (text.len() == 1 || !text.starts_with('0')))
            .then(|| text.parse().ok())?;
    }
    let (mantissa, exponent) = text
        .split_once(['e', 'E'])
        .map_or((text, None), |(mantissa, exponent)| (mantissa, Some(exponent)));
    let (whole, fraction) = mantissa
        .split_once(point)
        .map_or((mantissa, None), |(whole, fraction)| (whole, Some(fraction)));
    // `12e3` is more often a code.
    let is_exponent = |text: &str| {
        text.strip_prefix(['+', '-']).map_or(fraction.is_some() && are_digits(text), are_digits)
    };
    let mut groups = whole.split([group, ' ', '\u{a0}', '\u{202f}', '\'']);
    let first = groups.next()?;
    let is_grouped = first.len() < whole.len();
    let is_first_sound = match first {
        "" => !is_grouped && fraction.is_some(),
        "0" => !is_grouped,
        _ => are_digits(first) && !first.starts_with('0') && (!is_grouped || first.len() <= 3),
    };
    if !(is_first_sound
        && groups.all(|group| group.len() == 3 && are_digits(group))
        && fraction.is_none_or(are_digits)
        && exponent.is_none_or(is_exponent))
    {
        return None;
    }
    let value = match decimal == Decimal::Point && !is_grouped {
        true => text.parse(),
        false => format!(
            "{}.{}e{}",
            whole.replace(|letter: char| !letter.is_ascii_digit(), ""),
            fraction.unwrap_or("0"),
            exponent.unwrap_or("0")
        )
        .parse(),
    };
    value.ok().filter(|value: &f64| value.is_finite())
}

/// The day, and whatever time follows it.
pub fn date(text: &str, order: Order) -> Option<(Date, &str)> {
    let (first, separator, rest) = field(text)?;
    let (second, _, rest) = field(rest)?;
    let (third, _, time) = field(rest)?;
    let (year, month, day) = match (first.len(), month_named(first), month_named(second)) {
        (_, Some(month), _) => (third, month, second),
        (4, _, named) => (first, named.or(second.parse().ok())?, third),
        (_, _, Some(month)) => (third, month, first),
        // Whoever writes dates with points puts the day first.
        _ if order == Order::DayFirst || separator == "." => (third, second.parse().ok()?, first),
        _ => (third, first.parse().ok()?, second),
    };
    let is_time = time.is_empty() || time.find(':').is_some_and(|at| at <= 2);
    let date = Date::new(year.parse().ok()?, month, day.parse().ok()?).ok()?;
    (year.len() == 4 && is_time).then_some((date, time))
}

/// `2024-03-01`, or `2024-03-01 09:05:00`, so that SQL can compare and group them.
pub fn iso((date, time): (Date, &str)) -> String {
    if time.is_empty() {
        return date.to_string();
    }
    let clock = ["%H:%M:%S", "%H:%M", "%I:%M:%S %p", "%I:%M %p"]
        .into_iter()
        .find_map(|form| Time::strptime(form, time).ok());
    clock.map_or_else(|| format!("{date} {time}"), |clock| format!("{date} {clock}"))
}

/// A run of digits or of letters, what parts it from the next, and the rest.
fn field(text: &str) -> Option<(&str, &str, &str)> {
    let is_digits = text.bytes().next()?.is_ascii_digit();
    let end = text.bytes().position(|byte| {
        if is_digits { !byte.is_ascii_digit() } else { !byte.is_ascii_alphabetic() }
    });
    let (own, after) = text.split_at(end.unwrap_or(text.len()));
    let rest = after.trim_start_matches(['-', '/', '.', ',', ' ', 'T']);
    (!own.is_empty() && (rest.len() < after.len() || after.is_empty())).then_some((
        own,
        &after[..after.len() - rest.len()],
        rest,
    ))
}

fn month_named(word: &str) -> Option<i8> {
    let is_it = |month: &&str| {
        word.len() >= 3
            && month.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    };
    Some(MONTHS.iter().position(is_it)? as i8 + 1)
        .filter(|_| !word.starts_with(|letter: char| letter.is_ascii_digit()))
}
