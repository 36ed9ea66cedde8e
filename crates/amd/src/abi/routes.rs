//! Which export of the vertex shader each attribute of a pixel shader comes from.

use shaderlift_input::amd::Semantic;
use shaderlift_input::{FactValue, Facts, Finding, State};
use shaderlift_ir::numerals::numbered;
use shaderlift_ir::{Code, Diagnostic};

pub(crate) const ATTRIBUTE_SOURCES: &str = "attribute-sources";
/// What `DEFAULT_VAL` chooses among, as x, y, z and w.
const DEFAULTS: [&str; 4] = ["0000", "0001", "1110", "1111"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Route {
    Parameter(u8),
    /// An index into [`DEFAULTS`].
    Default(u8),
}

impl FactValue for Route {
    fn show(&self) -> String {
        match *self {
            Self::Parameter(number) => numbered("param", number),
            Self::Default(choice) => DEFAULTS[usize::from(choice)].into(),
        }
    }

    fn parse(text: &str) -> Result<Self, String> {
        let mut all = (0..32).map(Self::Parameter).chain((0..4).map(Self::Default));
        let found = all.find(|route| route.show() == text);
        found.ok_or_else(|| format!("param0 to param31, or one of {}", DEFAULTS.join(", ")))
    }
}

/// The shader that runs before a pixel shader.
#[derive(Clone, Copy)]
pub(crate) struct Exporter<'a> {
    pub state: Option<&'a State>,
    /// A bit for each parameter that it exports.
    pub parameters: u32,
}

/// What is known of where a pixel shader's attributes come from.
#[derive(Clone, Copy)]
pub(crate) struct Inputs<'a> {
    pub state: Option<&'a State>,
    /// In a capture, a register that is not listed is zero.
    pub is_captured: bool,
    pub exporter: Option<Exporter<'a>>,
    /// A bit for each attribute that is read.
    pub read: u64,
}

/// By attribute.
pub(crate) struct Routes {
    list: Vec<Route>,
    flat: u64,
    of_primitives: std::ops::Range<u32>,
    /// Whether there is a shader at the other end.
    pub is_linked: bool,
}

/// One attribute's route if its parameter is exported, and the default that stands in otherwise.
struct Wish {
    route: Route,
    default: u8,
    is_flat: bool,
    /// What says so.
    witness: Option<&'static str>,
}

impl Inputs<'_> {
    fn wish(self, attribute: u8) -> Wish {
        let own = Route::Parameter(attribute & 31);
        let register = numbered("SPI_PS_INPUT_CNTL_", attribute);
        if let Some(control) =
            self.state.and_then(|state| state.find(&register).or(self.is_captured.then_some(0)))
        {
            let default = (control >> 8 & 3) as u8;
            let route = if control >> 5 & 1 != 0 {
                Route::Default(default)
            } else {
                Route::Parameter(control as u8 & 31)
            };
            return Wish {
                route,
                default,
                is_flat: control >> 10 & 1 != 0,
                witness: Some("SPI_PS_INPUT_CNTL"),
            };
        }
        let Some(input) = self.state.and_then(|state| Semantic::input(state, attribute.into())) else {
            return Wish { route: own, default: 0, is_flat: false, witness: None };
        };
        let outputs = self.exporter.and_then(|exporter| Semantic::outputs(exporter.state?));
        let witness = outputs.is_some().then_some("the two shaders' semantics");
        let route =
            outputs.map_or(own, |mut outputs| match outputs.find(|output| output.id() == input.id()) {
                Some(output) => Route::Parameter(output.slot() & 31),
                None => Route::Default(input.default()),
            });
        Wish { route, default: input.default(), is_flat: input.is_flat(), witness }
    }

    /// For a pair that no capture links, the routes are a fact, and each missing output is reported.
    pub fn routes(self, facts: &mut Facts, notes: &mut Vec<Diagnostic>) -> Result<Routes, Diagnostic> {
        let is_read = |attribute: usize| self.read >> attribute & 1 != 0;
        let wishes: Vec<Wish> = (0..64 - self.read.leading_zeros() as u8).map(|n| self.wish(n)).collect();
        let exported = self.exporter.map_or(u32::MAX, |exporter| exporter.parameters);
        let served = |route: Route, default: u8| match route {
            Route::Parameter(number) if exported >> number & 1 == 0 => Route::Default(default),
            _ => route,
        };
        let mut list: Vec<Route> = wishes.iter().map(|wish| served(wish.route, wish.default)).collect();
        if self.exporter.is_some() && !self.is_captured && self.read != 0 {
            let witnesses =
                wishes.iter().enumerate().filter(|(n, _)| is_read(*n)).map(|(_, wish)| wish.witness);
            let found = match witnesses.min().flatten() {
                Some(witness) => Finding::given(list, witness),
                None => Finding::assumed(list, "attrN usually reads paramN"),
            };
            list =
                facts.decide(ATTRIBUTE_SOURCES, found)?.into_iter().map(|route| served(route, 0)).collect();
            list.resize(wishes.len(), Route::Default(0));
            notes.extend(list.iter().enumerate().filter(|(n, _)| is_read(*n)).filter_map(missing_output));
        }
        let flat = wishes.iter().enumerate().fold(0, |set, (n, wish)| set | u64::from(wish.is_flat) << n);
        let of_primitives = self.state.map_or(0..0, primitive_attributes);
        Ok(Routes { list, flat, of_primitives, is_linked: self.exporter.is_some() })
    }
}

/// The attributes of a pixel shader that its primitive exports.
pub(crate) fn primitive_attributes(state: &State) -> std::ops::Range<u32> {
    let control = state.get("SPI_PS_IN_CONTROL");
    let first = control & 63;
    first..first + (control >> 9 & 31)
}

fn missing_output((attribute, route): (usize, &Route)) -> Option<Diagnostic> {
    let Route::Default(_) = route else { return None };
    let components: Vec<String> = route.show().chars().map(String::from).collect();
    let message = format!("no output feeds attr{attribute}, so it reads as ({})", components.join(", "));
    Some(Diagnostic::note(Code::AssumedFact, message).help("check that the two shaders belong together"))
}

impl Routes {
    pub fn of(&self, attribute: u8) -> Route {
        self.list.get(usize::from(attribute)).copied().unwrap_or(Route::Default(0))
    }

    /// Whether the primitive's own thread exports it, and not a vertex's.
    pub fn belongs_to_primitive(&self, attribute: u8) -> bool {
        self.of_primitives.contains(&attribute.into())
    }

    pub fn is_flat(&self, attribute: u8) -> bool {
        self.belongs_to_primitive(attribute) || self.flat >> (attribute & 63) & 1 != 0
    }
}
