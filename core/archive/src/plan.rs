//! One revision of a plan as a file.

use std::collections::BTreeSet;
use std::io;

use rutter_core::protocol::{PlanFormat, PlanRevision};

const MAX_STEM_CHARS: usize = 64;

pub fn plan_file(plan: &PlanRevision, format: PlanFormat) -> io::Result<Vec<u8>> {
    match format {
        PlanFormat::Md => Ok(plan.document.clone().into()),
        PlanFormat::Json => Ok((serde_json::to_string_pretty(&plan.proposed)? + "\n").into()),
        PlanFormat::Zip => {
            let mut files = vec![
                ("plan.md".to_owned(), plan_file(plan, PlanFormat::Md)?),
                ("plan.json".to_owned(), plan_file(plan, PlanFormat::Json)?),
            ];
            let mut taken = BTreeSet::new();
            for diagram in &plan.proposed.content.diagrams {
                let name = format!("diagrams/{}.mmd", free_stem(&diagram.id, &mut taken));
                files.push((name, format!("{}\n", diagram.mermaid).into()));
            }
            crate::zip(&files, plan.proposed_at)
        }
    }
}

/// A model chose the id, so it may be a path, or differ from another only in letter case.
fn free_stem(id: &str, taken: &mut BTreeSet<String>) -> String {
    let words = id.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let base = if words.is_empty() { "diagram".to_owned() } else { words.join("-") };
    let base: String = base.chars().take(MAX_STEM_CHARS).collect();
    let (mut stem, mut number) = (base.clone(), 1);
    while !taken.insert(stem.to_lowercase()) {
        number += 1;
        stem = format!("{base}-{number}");
    }
    stem
}
