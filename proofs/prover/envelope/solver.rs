//! Speaks SMT-LIB to Z3. A term is an integer below 2^64, and each wrap-around is spelled out.

use std::fmt::Write as _;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use rustc_hash::FxHashSet;

use super::term::{Atom, Cond, Formula, Term};
use crate::program::Result;

/// The limit is on work, not on time, so that a busy machine gives the same answers.
const CHECK: &str = "(set-option :rlimit 10000000)(check-sat)(set-option :rlimit 0)";
const PRELUDE: &str = "(set-option :smt.arith.solver 2)\
    (set-option :smt.relevancy 0)(set-logic ALL)(declare-fun Times (Int Int) Int)\
    (define-fun Product ((x Int) (y Int)) Int (ite (or (= x 0) (= y 0)) 0 (Times x y)))";
const FUNCTIONS: &str = "Count Size Byte Length HasHeader First Sum Verifies";
const STOPPED: &str = "z3 is running";

pub enum Answer {
    Impossible,
    /// The values of the terms that were asked for, in one case.
    Example(Vec<u64>),
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Symbol {
    Atom(u32),
    Formula(u32),
}

pub struct Solver {
    child: Child,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    unsent: String,
    /// What each open scope asserts, and which symbols it declares.
    scopes: Vec<(Cond, Vec<Symbol>)>,
    declared: FxHashSet<Symbol>,
}

fn integer(number: i128) -> String {
    match number {
        0.. => number.to_string(),
        _ => format!("(- {})", -number),
    }
}

impl Solver {
    pub fn start() -> Result<Self> {
        let mut command = Command::new("z3");
        command.arg("-in").stdin(Stdio::piped());
        let child = command.stdout(Stdio::piped()).spawn();
        let mut child = child.map_err(|error| format!("cannot run the solver z3: {error}"))?;
        let declare = |name| format!("(declare-fun {name} (Int Int Int Int) Int)");
        Ok(Self {
            input: child.stdin.take().expect("it is piped"),
            output: BufReader::new(child.stdout.take().expect("it is piped")),
            child,
            unsent: PRELUDE.to_string() + &String::from_iter(FUNCTIONS.split(' ').map(declare)),
            scopes: Vec::new(),
            declared: FxHashSet::default(),
        })
    }

    /// Looks for a case in which all the facts hold.
    pub fn find(&mut self, facts: &[Cond], wanted: &[Term]) -> Answer {
        let shared = self.scopes.iter().zip(facts);
        let shared = shared.take_while(|(scope, fact)| scope.0 == **fact).count();
        for (_, symbols) in self.scopes.split_off(shared) {
            self.unsent += "(pop)";
            for symbol in symbols {
                self.declared.remove(&symbol);
            }
        }
        for &fact in &facts[shared..] {
            self.unsent += "(push)";
            self.scopes.push((fact, Vec::new()));
            let fact = self.cond(fact);
            self.say(&format!("(assert {fact})"));
        }
        let wanted = Vec::from_iter(wanted.iter().map(|&term| self.term(term, 64)));
        self.say(CHECK);
        match self.hear().as_str() {
            "unsat" => Answer::Impossible,
            "unknown" => Answer::Unknown,
            "sat" => {
                for term in &wanted {
                    self.say(&format!("(eval {term} :completion true)"));
                }
                let values = Vec::from_iter(wanted.iter().map(|_| self.hear().parse().ok()));
                Option::from_iter(values).map_or(Answer::Unknown, Answer::Example)
            }
            other => panic!("z3 says {other:?}"),
        }
    }

    fn say(&mut self, command: &str) {
        writeln!(self.unsent, "{command}").expect("a string takes all");
    }

    /// Z3 is faster with this than with `define-fun`.
    fn define(&mut self, name: &str, sort: &str, value: &str) {
        self.say(&format!("(declare-const {name} {sort})"));
        self.say(&format!("(assert (= {name} {value}))"));
    }

    fn hear(&mut self) -> String {
        let unsent = std::mem::take(&mut self.unsent);
        self.input.write_all(unsent.as_bytes()).expect(STOPPED);
        let mut line = String::new();
        self.output.read_line(&mut line).expect(STOPPED);
        line.trim_end().into()
    }

    /// Whether the symbol is new. From now on it is not.
    fn declares(&mut self, symbol: Symbol) -> bool {
        let is_new = self.declared.insert(symbol);
        let scope = self.scopes.last_mut().expect("a question has a fact");
        scope.1.extend(is_new.then_some(symbol));
        is_new
    }

    /// The term modulo 2^bits.
    fn term(&mut self, term: Term, bits: u32) -> String {
        let mut parts = String::new();
        for &(atom, factor) in term.parts().iter() {
            let atom = self.atom(atom);
            parts += &format!(" (* {} {atom})", integer((factor as i64).into()));
        }
        let sum = |wraps: i128| {
            let constant = integer(i128::from(term.constant()) - (wraps << bits));
            match parts.as_str() {
                "" => constant,
                _ => format!("(+ {constant}{parts})"),
            }
        };
        match term.bounds().map(|(low, high)| (low >> bits, high >> bits)) {
            Some((low, high)) if low == high => sum(low),
            Some((low, high)) if low + 1 == high => {
                format!("(ite (< {0} 0) {1} {0})", sum(high), sum(low))
            }
            _ => format!("(mod {} {})", sum(0), 1i128 << bits),
        }
    }

    fn atom(&mut self, number: u32) -> String {
        let name = format!("a{number}");
        if !self.declares(Symbol::Atom(number)) {
            return name;
        }
        let (atom, (least, most)) = Atom::numbered(number);
        let value = match atom {
            Atom::Variable(..) => name.clone(),
            Atom::Apply(function, arguments, _) => {
                let arguments = arguments.map(|it| self.term(it, 64));
                format!("({function:?} {})", arguments.join(" "))
            }
            Atom::Low(term, bits) => self.term(term, bits),
            Atom::Shifted(term, by) => format!("(div {} {})", self.term(term, 64), 1u64 << by),
            Atom::Product(x, y) => format!("(Product {} {})", self.term(x, 64), self.term(y, 64)),
            Atom::Choice(cond, x, y) => {
                let (x, y) = (self.term(x, 64), self.term(y, 64));
                format!("(ite {} {x} {y})", self.cond(cond))
            }
        };
        self.define(&name, "Int", &value);
        self.say(&format!("(assert (<= {least} {name} {most}))"));
        name
    }

    fn cond(&mut self, cond: Cond) -> String {
        let name = format!("c{}", cond.number);
        if self.declares(Symbol::Formula(cond.number)) {
            let value = match cond.formula() {
                Formula::Less(x, y) => format!("(< {} {})", self.term(x, 64), self.term(y, 64)),
                Formula::Equal(x, y) => format!("(= {} {})", self.term(x, 64), self.term(y, 64)),
                Formula::All(all) => {
                    let all = Vec::from_iter(all.iter().map(|&it| self.cond(it)));
                    format!("(and true {})", all.join(" "))
                }
            };
            self.define(&name, "Bool", &value);
        }
        if cond.is_negated {
            format!("(not {name})")
        } else {
            name
        }
    }
}

impl Drop for Solver {
    fn drop(&mut self) {
        // It may have ended already, which is as good.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
