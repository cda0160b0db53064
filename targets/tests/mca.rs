//! Writes a processor's timings as `llvm-mca-22` gives them, in the text of `codegen::ports`.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::process::Command;

fn report(triple: &str, cpu: &str, code: &str, flags: &[&str]) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, code).unwrap();
    let mut mca = Command::new("llvm-mca-22");
    mca.args([format!("-mtriple={triple}"), format!("-mcpu={cpu}")]).args(flags).arg(file.path());
    let output = mca.output().expect("llvm-mca-22 is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Takes instructions under their forms. All of one form must have the same timing.
pub fn timings(triple: &str, cpu: &str, instructions: &[(String, String)]) -> String {
    let code: String = instructions.iter().map(|(_, text)| format!("{text}\n")).collect();
    let tables = report(triple, cpu, &code, &["-instruction-tables=full", "-resource-pressure=0"]);
    let resources = tables.lines().skip_while(|line| *line != "Resources:").skip(1);
    let widths = BTreeMap::from_iter(resources.take_while(|line| !line.is_empty()).map(|line| {
        line.split_once("- ").unwrap().1.split_whitespace().next().unwrap().split_once(':').unwrap()
    }));
    let mut rows = tables.lines().skip_while(|line| !line.ends_with("Instructions:"));
    let column = rows.next().unwrap().find("[8]").unwrap();
    let rows = Vec::from_iter(rows.filter(|row| !row.is_empty()));
    assert_eq!(rows.len(), instructions.len());

    let (mut groups, mut forms, mut strays) = (Vec::new(), BTreeMap::new(), BTreeMap::new());
    for ((form, text), row) in instructions.iter().zip(rows) {
        let mut line = Vec::from_iter(row.split_whitespace().take(2)).join(" ");
        let used = row[column..].split_whitespace().next().unwrap().split(',');
        for resource in used {
            let (name, cycles) =
                resource.trim_end_matches(']').split_once('[').unwrap_or((resource, "1"));
            if widths.contains_key(name) {
                groups.extend((!groups.contains(&name)).then_some(name));
                write!(line, " {}:{cycles}", groups.iter().position(|&it| it == name).unwrap())
                    .unwrap();
            }
        }
        if *forms.entry(form).or_insert(line.clone()) != line {
            strays.insert(form, text);
        }
    }
    assert!(strays.is_empty(), "on {cpu}, these differ from others of their form: {strays:#?}");
    let summary = report(triple, cpu, "nop\n", &["-iterations=1"]);
    let dispatch = summary.lines().find_map(|line| line.strip_prefix("Dispatch Width:")).unwrap();
    let ports = Vec::from_iter(groups.iter().map(|name| widths[name])).join(" ");
    let forms: String = forms.iter().map(|(form, line)| format!("{form} = {line}\n")).collect();
    format!("cpu {cpu} {}\nports {ports}\n{forms}", dispatch.trim())
}
