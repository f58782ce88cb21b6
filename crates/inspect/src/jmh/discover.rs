//! Finds the benchmarks in compiled classes, with the states and fixtures that each needs.

use std::collections::BTreeMap;

use cortado_classfile::{ClassFile, ClassFlags, Field, FieldFlags, Method};
use cortado_library::sources::Program;

use super::settings::Settings;
use super::{JmhError, Trial, annotations};

const BLACKHOLE: &str = "org/openjdk/jmh/infra/Blackhole";
const MAX_TRIALS: usize = 10_000;

pub struct Benchmark {
    name: String,
    settings: Settings,
    /// Each after those that its fixtures take. The benchmark's own class is one of them.
    pub states: Vec<State>,
    pub call: Call,
    parameters: BTreeMap<String, Vec<String>>,
}

pub struct State {
    class: String,
    /// The class, as source code names it.
    pub source_name: String,
    /// The binary class name and the name of each `@Param` field.
    pub parameters: Vec<(String, String)>,
    pub fixtures: Vec<Fixture>,
}

pub struct Fixture {
    pub is_set_up: bool,
    /// A constant of `Level`.
    pub level: String,
    pub call: Call,
}

pub struct Call {
    pub method: String,
    /// Indices of states. `None` is the blackhole.
    pub arguments: Vec<Option<usize>>,
    pub has_result: bool,
}

pub fn benchmarks(program: &Program) -> Result<Vec<Benchmark>, JmhError> {
    let mut benchmarks = Vec::new();
    for class in program.classes_of_main_source().iter().filter(|class| !class.flags().contains(ClassFlags::ABSTRACT)) {
        let lineage = lineage(program, class.name());
        for method in marked_methods(&lineage, "Benchmark") {
            let name = format!("{}.{}", source_name(class, class.name()), method.name());
            let classes = lineage.iter().map(ClassFile::attributes);
            let settings = Settings::read(&name, &Vec::from_iter([method.attributes()].into_iter().chain(classes)))?;
            let mut finder =
                Finder { program, place: &name, states: Vec::new(), open: Vec::new(), parameters: BTreeMap::new() };
            let arguments = finder.arguments(method)?;
            let own = finder.state(class.name())?;
            let call = Call::new(method, [Some(own)].into_iter().chain(arguments).collect());
            let Finder { states, parameters, .. } = finder;
            if parameters.values().fold(1, |count, values| values.len().saturating_mul(count)) > MAX_TRIALS {
                return Err(JmhError::Invalid {
                    place: name,
                    problem: format!("its parameters make over {MAX_TRIALS} combinations"),
                });
            }
            benchmarks.push(Benchmark { name, settings, states, call, parameters });
        }
    }
    Ok(benchmarks)
}

/// The class and name of each method that `@CompilerControl` keeps out of line.
pub fn kept_out_of_line(program: &Program) -> Result<Vec<(String, String)>, JmhError> {
    let mut kept = Vec::new();
    for class in program.classes() {
        let methods = class.methods().map(|method| (method.name(), method.attributes()));
        for (name, attributes) in methods.chain([("*", class.attributes())]) {
            match annotations::find(attributes, "CompilerControl").and_then(|control| control.text("value")) {
                Some(mode) if mode == "DONT_INLINE" => kept.push((class.name().to_owned(), name.to_owned())),
                Some(mode) => {
                    let place = format!("{}.{name}", source_name(&class, class.name()));
                    return Err(JmhError::Unsupported { place, feature: format!("@CompilerControl({mode})") });
                }
                None => {}
            }
        }
    }
    Ok(kept)
}

impl Benchmark {
    /// One for each combination of its parameters' values.
    pub fn trials(&self, number: usize) -> Vec<Trial> {
        let mut combinations = vec![Vec::new()];
        for (name, values) in &self.parameters {
            let extend =
                |start: Vec<_>| values.iter().map(move |value| [&start[..], &[(name.clone(), value.clone())]].concat());
            combinations = combinations.into_iter().flat_map(extend).collect();
        }
        let trial = |parameters| Trial { name: self.name.clone(), parameters, settings: self.settings.clone(), number };
        combinations.into_iter().map(trial).collect()
    }
}

impl Call {
    /// The first of `arguments` is the receiver.
    fn new(method: Method<'_>, arguments: Vec<Option<usize>>) -> Self {
        Self { method: method.name().to_owned(), arguments, has_result: !method.descriptor().ends_with(")V") }
    }
}

/// Gathers the states of one benchmark.
struct Finder<'a> {
    program: &'a Program,
    place: &'a str,
    states: Vec<State>,
    /// The states whose fixtures are being looked through.
    open: Vec<String>,
    parameters: BTreeMap<String, Vec<String>>,
}

impl Finder<'_> {
    fn invalid(&self, problem: String) -> JmhError {
        JmhError::Invalid { place: self.place.to_owned(), problem }
    }

    fn arguments(&mut self, method: Method<'_>) -> Result<Vec<Option<usize>>, JmhError> {
        let types = method.method_type().into_iter().flat_map(|method_type| method_type.parameters());
        let argument = |parameter: cortado_classfile::FieldType<'_>| {
            let class = parameter.class_name().unwrap_or_default();
            let is_state = |class: &ClassFile| annotations::find(class.attributes(), "State").is_some();
            match class {
                BLACKHOLE => Ok(None),
                _ if lineage(self.program, class).iter().any(is_state) => self.state(class).map(Some),
                _ => Err(self.invalid(format!(
                    "{} takes a {parameter}, which is neither a @State nor a Blackhole",
                    method.name()
                ))),
            }
        };
        types.map(argument).collect()
    }

    /// The index of the state of this class, which is added if it is new.
    fn state(&mut self, class: &str) -> Result<usize, JmhError> {
        if let Some(index) = self.states.iter().position(|state| state.class == class) {
            return Ok(index);
        }
        if self.open.iter().any(|open| open == class) {
            return Err(self.invalid(format!("the fixtures of {class} need that state itself")));
        }
        self.open.push(class.to_owned());
        let lineage = lineage(self.program, class);
        let mut marked = Vec::new();
        for annotation in ["Setup", "TearDown"] {
            for method in marked_methods(&lineage, annotation) {
                marked.push((annotation, method, self.arguments(method)?));
            }
        }
        self.open.pop();

        let index = self.states.len();
        let fixture = |(annotation, method, arguments): (&str, Method<'_>, Vec<_>)| {
            let level = annotations::find(method.attributes(), annotation).and_then(|found| found.text("value"));
            let call = Call::new(method, [vec![Some(index)], arguments].concat());
            Fixture { is_set_up: annotation == "Setup", level: level.unwrap_or_else(|| "Trial".into()), call }
        };
        let fixtures = marked.into_iter().map(fixture).collect();
        let mut parameters = Vec::new();
        for field in lineage.iter().flat_map(ClassFile::fields) {
            if let Some(parameter) = annotations::find(field.attributes(), "Param") {
                let values = self.values_of(field, parameter.texts("value"))?;
                self.parameters.entry(field.name().to_owned()).or_insert(values);
                parameters.push((field.class().name().replace('/', "."), field.name().to_owned()));
            }
        }
        self.states.push(State {
            class: class.to_owned(),
            source_name: source_name(&lineage[0], class),
            parameters,
            fixtures,
        });
        Ok(index)
    }

    fn values_of(&self, field: Field<'_>, mut values: Vec<String>) -> Result<Vec<String>, JmhError> {
        if values.is_empty() && field.descriptor() == "Z" {
            values = vec!["false".into(), "true".into()];
        } else if values.is_empty() {
            let class = field.field_type().ok().and_then(|it| self.program.class_file(it.class_name()?));
            let constants = class.iter().flat_map(ClassFile::fields).filter(|it| it.flags().contains(FieldFlags::ENUM));
            values = constants.map(|constant| constant.name().to_owned()).collect();
        }
        if values.is_empty() {
            Err(self.invalid(format!("the @Param {} has no values", field.name())))
        } else {
            Ok(values)
        }
    }
}

/// The class, then its superclasses, as far as the class path has them.
fn lineage(program: &Program, class: &str) -> Vec<ClassFile> {
    std::iter::successors(program.class_file(class), |class| program.class_file(class.super_name()?)).collect()
}

/// The methods with this annotation, those of superclasses first. One that is marked again where it is overridden
/// counts once.
fn marked_methods<'a>(lineage: &'a [ClassFile], annotation: &str) -> Vec<Method<'a>> {
    let mut marked: Vec<Method<'_>> = Vec::new();
    for method in lineage.iter().rev().flat_map(ClassFile::methods) {
        let is_bridge = method.flags().contains(cortado_classfile::MethodFlags::BRIDGE);
        if !is_bridge && annotations::find(method.attributes(), annotation).is_some() {
            marked.retain(|other| (other.name(), other.descriptor()) != (method.name(), method.descriptor()));
            marked.push(method);
        }
    }
    marked
}

/// `a.Outer.Inner` for `a/Outer$Inner`, which is `class` or one of the classes round it.
fn source_name(class: &ClassFile, name: &str) -> String {
    let nesting = class.attributes().inner_classes().unwrap_or_default().into_iter().find(|entry| entry.inner == name);
    match nesting.and_then(|entry| entry.outer.zip(entry.simple_name)) {
        Some((outer, simple)) => format!("{}.{simple}", source_name(class, outer)),
        None => name.replace('/', "."),
    }
}
