//! Adapts a tool's schema to what providers accept: a plain object at the top, and no references.
//!
//! The result may allow more than the original. The server still checks what it is sent.

use serde_json::{Map, Value, json};

const UNIONS: [&str; 3] = ["allOf", "anyOf", "oneOf"];
const DROPPED: [&str; 5] = ["$schema", "$id", "$defs", "definitions", "$comment"];
const REFUSED_AT_TOP: [&str; 6] = ["enum", "const", "not", "if", "then", "else"];
/// References can multiply a small schema without end.
const MAX_NODES: usize = 4_000;
const MAX_DEPTH: usize = 32;

type Keywords = Map<String, Value>;

struct Inliner<'a> {
    root: &'a Value,
    /// The references that are being followed.
    trail: Vec<&'a str>,
    nodes: usize,
}

/// The error completes "its schema".
pub fn adapt(schema: &Value) -> Result<Value, String> {
    let mut top = match schema {
        Value::Null => Keywords::new(),
        Value::Object(_) => {
            Inliner { root: schema, trail: vec!["#"], nodes: 0 }.inline(schema, 0)?
        }
        _ => return Err("is not an object".to_owned()),
    };
    let is_object = |kind: &Value| {
        kind == "object" || kind.as_array().is_some_and(|kinds| kinds.contains(&json!("object")))
    };
    if top.get("type").is_some_and(|kind| !is_object(kind)) {
        return Err("does not describe an object".to_owned());
    }
    flatten(&mut top);
    top.retain(|keyword, _| !REFUSED_AT_TOP.contains(&keyword.as_str()));
    top.insert("type".to_owned(), json!("object"));
    top.entry("properties").or_insert(json!({}));
    Ok(top.into())
}

impl<'a> Inliner<'a> {
    fn inline(&mut self, schema: &'a Value, depth: usize) -> Result<Keywords, String> {
        self.nodes += 1;
        if self.nodes > MAX_NODES || depth > MAX_DEPTH {
            return Err("is too large once its references are filled in".to_owned());
        }
        let mut plain = match schema["$ref"].as_str() {
            Some(reference) => self.follow(reference, depth)?,
            None => Keywords::new(),
        };
        for (keyword, value) in schema.as_object().into_iter().flatten() {
            let mut inner = |schema| self.inline(schema, depth + 1).map(Value::from);
            let value = match (keyword.as_str(), value) {
                (keyword, _) if keyword == "$ref" || DROPPED.contains(&keyword) => continue,
                ("properties" | "patternProperties", Value::Object(named)) => named
                    .iter()
                    .map(|(name, schema)| Ok((name.clone(), inner(schema)?)))
                    .collect::<Result<Keywords, String>>()?
                    .into(),
                ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(schemas)) => {
                    schemas.iter().map(inner).collect::<Result<Value, _>>()?
                }
                // An older draft's tuple.
                ("items", Value::Array(schemas)) => {
                    json!({"anyOf": schemas.iter().map(inner).collect::<Result<Value, _>>()?})
                }
                (
                    "items"
                    | "additionalProperties"
                    | "not"
                    | "propertyNames"
                    | "contains"
                    | "if"
                    | "then"
                    | "else",
                    Value::Object(_),
                ) => inner(value)?,
                ("required", Value::Array(_)) | ("type", Value::String(_) | Value::Array(_)) => {
                    value.clone()
                }
                ("required" | "properties" | "type", _) => continue,
                _ => value.clone(),
            };
            plain.insert(keyword.clone(), value);
        }
        if plain.get("type").is_some_and(|kind| kind == "array") {
            plain.entry("items").or_insert(json!({}));
        }
        Ok(plain)
    }

    fn follow(&mut self, reference: &'a str, depth: usize) -> Result<Keywords, String> {
        let target = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer));
        let target =
            target.ok_or_else(|| format!("refers to {reference:.80?}, which is not in it"))?;
        // Where a schema holds itself, only its type is repeated.
        if self.trail.contains(&reference) {
            return Ok(target
                .get("type")
                .filter(|kind| *kind != "array")
                .map(|kind| ("type".to_owned(), kind.clone()))
                .into_iter()
                .collect());
        }
        self.trail.push(reference);
        let inlined = self.inline(target, depth + 1);
        self.trail.pop();
        inlined
    }
}

/// Gathers the properties of each branch. One is required only if no branch can do without it.
fn flatten(top: &mut Keywords) {
    for union in UNIONS {
        let Some(Value::Array(mut branches)) = top.remove(union) else { continue };
        branches.iter_mut().filter_map(Value::as_object_mut).for_each(flatten);
        let required_by =
            |branch: &Value| branch["required"].as_array().cloned().unwrap_or_default();
        let mut required =
            top.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
        for name in branches.iter().flat_map(required_by) {
            if !required.contains(&name)
                && (union == "allOf"
                    || branches.iter().all(|branch| required_by(branch).contains(&name)))
            {
                required.push(name);
            }
        }
        top.insert("required".to_owned(), required.into());
        let Some(properties) = top.entry("properties").or_insert(json!({})).as_object_mut() else {
            continue;
        };
        for (name, schema) in
            branches.iter().filter_map(|branch| branch["properties"].as_object()).flatten()
        {
            let known = properties.entry(name).or_insert(schema.clone());
            if known != schema && union != "allOf" {
                *known = json!({"anyOf": [known.take(), schema]});
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn e2_unions_references_and_missing_properties_become_a_plain_object() {
        let text = json!({"type": "string"});
        for (schema, adapted) in [
            (json!({"type": "object"}), json!({"type": "object", "properties": {}})),
            (Value::Null, json!({"type": "object", "properties": {}})),
            (
                json!({"oneOf": [
                    {"properties": {"by": {"const": "id"}, "id": text}, "required": ["by", "id"]},
                    {"properties": {"by": {"const": "tags"}, "tags": {"type": "array"}}, "required": ["by"]},
                ]}),
                json!({"type": "object", "required": ["by"], "properties": {
                    "by": {"anyOf": [{"const": "id"}, {"const": "tags"}]}, "id": text, "tags": {"type": "array", "items": {}},
                }}),
            ),
            (
                json!({"$ref": "#/$defs/node", "$defs": {"node": {"type": "object", "properties": {"definitions": text, "next": {"$ref": "#/$defs/node"}}}}}),
                json!({"type": "object", "properties": {"definitions": text, "next": {"type": "object"}}}),
            ),
        ] {
            assert_eq!(adapt(&schema), Ok(adapted));
        }
    }

    #[test]
    fn e2_what_cannot_be_adapted_is_refused_at_once() {
        let doubling = |level: usize| {
            let next = json!({"$ref": format!("#/$defs/{}", level + 1)});
            (
                level.to_string(),
                if level < 12 { json!({"properties": {"a": next, "b": next}}) } else { json!({}) },
            )
        };
        let bomb =
            json!({"$ref": "#/$defs/0", "$defs": (0..=12).map(doubling).collect::<Keywords>()});
        for (schema, cause) in [
            (json!({"type": "string"}), "an object"),
            (json!({"$ref": "other.json"}), "other.json"),
            (bomb, "too large"),
        ] {
            assert!(adapt(&schema).unwrap_err().contains(cause), "{cause}");
        }
    }
}
