//! Enough JSON for the bridge's messages, so that the bot needs no crate.
#![allow(dead_code)]

use std::collections::BTreeMap;
use std::iter::Peekable;
use std::ops::Index;
use std::str::Chars;

/// A missing field or item is Null, which reads as zero, false or empty.
#[derive(Clone, Debug, PartialEq)]
pub enum Json {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Json>),
    Object(BTreeMap<String, Json>),
}

impl Json {
    /// Panics unless the text is JSON.
    pub fn parse(text: &str) -> Json {
        Parser(text.chars().peekable()).value()
    }

    pub fn has(&self, key: &str) -> bool {
        self[key] != Json::Null
    }

    pub fn boolean(&self) -> bool {
        *self == Json::Bool(true)
    }

    /// Also reads a 64-bit number, which the bridge sends as text.
    pub fn number(&self) -> f64 {
        match self {
            Json::Number(number) => *number,
            _ => self.text().parse().unwrap_or(0.0),
        }
    }

    pub fn integer(&self) -> i64 {
        self.text().parse().unwrap_or_else(|_| self.number() as i64)
    }

    pub fn text(&self) -> &str {
        match self {
            Json::Text(text) => text,
            _ => "",
        }
    }

    pub fn items(&self) -> &[Json] {
        match self {
            Json::List(items) => items,
            _ => &[],
        }
    }
}

impl Index<&str> for Json {
    type Output = Json;

    fn index(&self, key: &str) -> &Json {
        match self {
            Json::Object(fields) => fields.get(key).unwrap_or(&Json::Null),
            _ => &Json::Null,
        }
    }
}

impl Index<usize> for Json {
    type Output = Json;

    fn index(&self, index: usize) -> &Json {
        self.items().get(index).unwrap_or(&Json::Null)
    }
}

/// Returns the text as a JSON string.
pub fn quote(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        match letter {
            '"' | '\\' | '\0'..='\x1f' => quoted += &format!("\\u{:04x}", letter as u32),
            _ => quoted.push(letter),
        }
    }
    quoted + "\""
}

struct Parser<'a>(Peekable<Chars<'a>>);

impl Parser<'_> {
    fn value(&mut self) -> Json {
        if self.take('"') {
            Json::Text(self.rest_of_text())
        } else if self.take('[') {
            let mut items = Vec::new();
            while !self.take(']') {
                items.push(self.value());
                self.take(',');
            }
            Json::List(items)
        } else if self.take('{') {
            let mut fields = BTreeMap::new();
            while !self.take('}') {
                let key = self.value().text().to_owned();
                self.take(':');
                fields.insert(key, self.value());
                self.take(',');
            }
            Json::Object(fields)
        } else {
            let mut word = String::new();
            while let Some(letter) = self.0.next_if(|&next| !",]} \t\r\n".contains(next)) {
                word.push(letter);
            }
            match word.as_str() {
                "null" => Json::Null,
                "true" | "false" => Json::Bool(word == "true"),
                _ => Json::Number(word.parse().expect("This is not JSON")),
            }
        }
    }

    /// Skips white space, and then the mark if it is next.
    fn take(&mut self, mark: char) -> bool {
        while self.0.next_if(char::is_ascii_whitespace).is_some() {}
        self.0.next_if_eq(&mark).is_some()
    }

    fn rest_of_text(&mut self) -> String {
        // An escape gives one unit of UTF-16, which may be half of a character.
        let mut units = Vec::new();
        loop {
            let letter = match self.next_letter() {
                '"' => return String::from_utf16_lossy(&units),
                '\\' => match self.next_letter() {
                    'u' => {
                        let digits: String = self.0.by_ref().take(4).collect();
                        units.push(u16::from_str_radix(&digits, 16).expect("This is not JSON"));
                        continue;
                    }
                    'b' => '\x08',
                    'f' => '\x0c',
                    'n' => '\n',
                    'r' => '\r',
                    't' => '\t',
                    other => other,
                },
                other => other,
            };
            units.extend_from_slice(letter.encode_utf16(&mut [0; 2]));
        }
    }

    fn next_letter(&mut self) -> char {
        self.0.next().expect("The JSON ends too soon")
    }
}
