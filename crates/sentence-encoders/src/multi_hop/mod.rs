//! Jiang and Bansal's (2019) self-assembling modular network, for questions that take two hops.
//!
//! A controller chooses a module for each of three steps, and a part of the question for it. Nothing
//! teaches it the layout but the answers.

mod controller;
mod layers;
mod reader;
mod stack;

use compsem_tensor::{Device, Linear, Parameter, Random, Tensor};
use compsem_treelstm::Pass;
use controller::{Control, Controller};
use layers::{BiAttention, BiLstm, Maker, Pointer, Shape, pool};
pub use reader::Reader;
use serde::Serialize;
use stack::Stack;

/// For this many epochs, every question runs half of each layout. A controller that learned from the
/// start would drop each module before it had become useful.
const EPOCHS_WITHOUT_LAYOUT: f64 = 1.0;

/// What a step does.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub enum Module {
    /// Pushes a map of where the paragraphs speak of the step's part of the question.
    Find,
    /// Replaces the top map with one of where they speak of the thing that it found.
    Relocate,
    /// Compares what the top two maps point to, for a yes or a no.
    Compare,
    /// Changes nothing.
    NoOp,
}

impl Module {
    /// Every module, in the order of their discriminants.
    pub const ALL: [Self; 4] = [Self::Find, Self::Relocate, Self::Compare, Self::NoOp];
}

/// The modules and the layers that answer, over the states that a [`Reader`] gives.
#[derive(Debug)]
pub struct MultiHop {
    summary_score: Linear,
    sub_questions: Controller,
    find: Attend,
    bridge: Pointer,
    /// A network without this takes one hop, as a control.
    second_hop: Option<SecondHop>,
    compare: Compare,
    answer: AnswerLayers,
    parameters: Vec<Parameter>,
}

#[derive(Debug)]
struct SecondHop {
    /// A second controller, which picks the modules and sends no gradient to the reader.
    controller: Controller,
    /// W of p_t = softmax(W k_t).
    choice: Tensor,
    relocate: Attend,
}

/// Find or Relocate.
#[derive(Debug)]
struct Attend {
    gate: Linear,
    attention: BiAttention,
}

#[derive(Debug)]
struct Compare {
    gate: Linear,
    pointer: Pointer,
    memory: Linear,
    yes_or_no: Linear,
}

#[derive(Debug)]
struct AnswerLayers {
    kind: Linear,
    lstm: BiLstm,
    self_attention: BiAttention,
    start: Pointer,
    end_lstm: BiLstm,
    end_score: Linear,
}

/// Padded states, with their shape.
type Texts<'a> = (&'a Tensor, &'a Shape);

/// All that the network makes of some questions. Each tensor has a row for each question, and those
/// about tokens hold log-probabilities, with −∞ past the end of the text.
#[derive(Debug)]
pub struct Reasoning {
    /// The logits of a span, and of a yes or a no.
    pub kind: Tensor,
    /// The logits of no, and of yes.
    pub yes: Tensor,
    /// The answer's first token.
    pub start: Tensor,
    /// The answer's last token.
    pub end: Tensor,
    /// The thing that the first hop finds, and from which Relocate goes on.
    pub bridge: Tensor,
    /// Where Compare looks in the lower map, and in the upper.
    pub compared: [Tensor; 2],
    /// Each step's weights of the [modules](Module::ALL). Outside training, one has all of it.
    pub modules: Vec<Tensor>,
    /// Each step's weights of the question's tokens.
    pub focus: Vec<Tensor>,
}

impl MultiHop {
    /// Draws the weights from `random`, for states of this `size`. Without `has_second_hop`, the
    /// network runs one Find, and then Compare on that one map.
    pub fn new(size: usize, has_second_hop: bool, random: &mut Random, device: Device) -> Self {
        let maker = &mut Maker { random, device, parameters: Vec::new() };
        let steps = if has_second_hop { 3 } else { 2 };
        let modules = Module::ALL.len();
        Self {
            summary_score: maker.linear("question.score", size, 1),
            sub_questions: Controller::new("sub_questions", steps, size, maker),
            find: Attend::new("find", size, maker),
            bridge: Pointer::new("bridge", size, maker),
            second_hop: has_second_hop.then(|| SecondHop {
                controller: Controller::new("layout", steps, size, maker),
                choice: maker.given(
                    "layout.choice".to_owned(),
                    &vec![0.0; modules * size],
                    &[modules, size],
                ),
                relocate: Attend::new("relocate", size, maker),
            }),
            compare: Compare {
                gate: gate("compare", size, maker),
                pointer: Pointer::new("compare.pointer", size, maker),
                memory: maker.linear("compare.memory", 4 * size, size),
                yes_or_no: maker.linear("answer.yes", size, 2),
            },
            answer: AnswerLayers {
                kind: maker.linear("answer.kind", size, 2),
                lstm: BiLstm::new("answer.lstm", size, size, maker),
                self_attention: BiAttention::new("answer.attention", size, maker),
                start: Pointer::new("answer.start", size, maker),
                end_lstm: BiLstm::new("answer.end", 4 * size, size, maker),
                end_score: maker.linear("answer.end.score", 2 * size, 1),
            },
            parameters: maker.parameters.clone(),
        }
    }

    /// Everything that training changes.
    pub fn parameters(&self) -> Vec<Parameter> {
        self.parameters.clone()
    }

    /// Takes the states of each question's tokens, and of its passage's.
    pub fn forward(&self, questions: &[Tensor], passages: &[Tensor], pass: &Pass) -> Reasoning {
        let [question, passage] = [questions, passages].map(|texts| {
            let lengths = Vec::from_iter(texts.iter().map(|text| text.size()[0] as usize));
            let shape = Shape::new(&lengths, texts[0].device());
            (shape.pad(&Tensor::cat(texts, 0)), shape)
        });
        let question @ (words, question_shape) = (&question.0, &question.1);
        let passage @ (states, shape) = (&passage.0, &passage.1);
        let weights = question_shape.log_weights(&self.summary_score.forward(words)).exp();
        let summary = pool(&weights, words);
        let controls = self.sub_questions.forward(&summary, words, question_shape);
        let only = |module| only(module, &summary);

        let first = self.find.forward(&controls[0], None, passage, question);
        let bridge = self.bridge.forward(&first, shape).0;
        let (maps, modules) = match &self.second_hop {
            None => {
                ([first.shallow_clone(), first], vec![only(Module::Find), only(Module::Compare)])
            }
            Some(hop) => {
                let [second, third] =
                    hop.choose(&summary.detach(), &words.detach(), question_shape, pass);
                let entity = pool(&bridge.exp(), states);
                let found = self.find.forward(&controls[1], None, passage, question);
                let relocated =
                    hop.relocate.forward(&controls[1], Some(&entity), passage, question);
                let stack =
                    Stack::new(&first, &found, &relocated, &second.select(1, Module::Find as i64));
                // The answer is read from the stack as it now is, so in the last step only Compare
                // does anything. It needs two maps: with one, its weight goes to NoOp.
                let compares =
                    third.narrow(1, Module::Compare as i64, 1) * stack.fullness.view([-1, 1]);
                let third = only(Module::NoOp).lerp_tensor(&only(Module::Compare), &compares);
                ([stack.second(), stack.top()], vec![only(Module::Find), second, third])
            }
        };
        let last = controls.len() - 1;
        let (memory, compared) = self.compare.forward(&controls[last], &maps, passage);
        let memory = memory * modules[last].narrow(1, Module::Compare as i64, 1);
        let [start, end] = self.answer.span(&maps[1], shape);
        Reasoning {
            kind: self.answer.kind.forward(&controls[0].state),
            yes: self.compare.yes_or_no.forward(&memory),
            start,
            end,
            bridge,
            compared,
            modules,
            focus: controls.into_iter().map(|control| control.focus).collect(),
        }
    }
}

/// The map from a sub-question to the c by which a module multiplies states. It starts near one, so
/// that the product is like the states themselves.
fn gate(name: &str, size: usize, maker: &mut Maker) -> Linear {
    let layer = maker.linear(&format!("{name}.gate"), size, size);
    let _ = layer.parameters()[1].detach().fill_(1.0);
    layer
}

impl SecondHop {
    /// The weights of the modules in the second step, and in the third.
    fn choose(&self, summary: &Tensor, words: &Tensor, shape: &Shape, pass: &Pass) -> [Tensor; 2] {
        if pass.training.is_some() && pass.epochs_done < EPOCHS_WITHOUT_LAYOUT {
            let [find, relocate, compare] = [Module::Find, Module::Relocate, Module::Compare]
                .map(|module| only(module, summary));
            return [(find + relocate) / 2.0, compare];
        }
        let controls = self.controller.forward(summary, words, shape);
        let mut random = pass.training.map(Random::new);
        let all = Module::ALL.len() as i64;
        // With one map on the stack, only Find and Relocate can run.
        [(&controls[1], 2), (&controls[2], all)].map(|(control, legal)| {
            let logits = control.state.mm(&self.choice.tr()).narrow(1, 0, legal);
            let weights = match &mut random {
                None => logits.argmax(1, false).one_hot(legal).to_kind(logits.kind()),
                // Without noise, a mixture of the modules does as well as the right one.
                Some(random) => {
                    let noise = Tensor::from_slice(&random.gumbel(logits.numel()));
                    (noise.view_as(&logits).to(logits.device()) + logits).softmax(1, None)
                }
            };
            weights.constant_pad_nd([0, all - legal])
        })
    }
}

/// Weights that are all for `module`, with a row for each of `questions`.
fn only(module: Module, questions: &Tensor) -> Tensor {
    let weights = Module::ALL.map(|other| f32::from(other == module));
    Tensor::from_slice(&weights).to(questions.device()).repeat([questions.size()[0], 1])
}

impl Attend {
    fn new(name: &str, size: usize, maker: &mut Maker) -> Self {
        Self { gate: gate(name, size, maker), attention: BiAttention::new(name, size, maker) }
    }

    /// The bi-attention of h ⊙ c with the question. Relocate multiplies by the bridge `entity` too.
    fn forward(
        &self,
        control: &Control,
        entity: Option<&Tensor>,
        (states, shape): Texts,
        question: Texts,
    ) -> Tensor {
        let gate = self.gate.forward(&control.sub_question);
        let gate = entity.map_or_else(|| gate.shallow_clone(), |entity| &gate * entity);
        let gated = states * gate.unsqueeze(1);
        let scaled = &gated * (gated.square().mean_dim(2, true, None) + 1e-8).rsqrt();
        self.attention.forward((&scaled, shape), question, Some(&control.focus))
    }
}

impl Compare {
    /// The memory tanh W[c; c ⊙ e₁; c ⊙ e₂; e₁ − e₂], and the weights that gave each e.
    fn forward(
        &self,
        control: &Control,
        maps: &[Tensor; 2],
        passage: Texts,
    ) -> (Tensor, [Tensor; 2]) {
        let (states, shape) = passage;
        let compared = maps.each_ref().map(|map| self.pointer.forward(map, shape).0);
        let [first, second] = compared.each_ref().map(|weights| pool(&weights.exp(), states));
        let gate = self.gate.forward(&control.sub_question);
        let features = [&gate, &(&gate * &first), &(&gate * &second), &(&first - &second)];
        (self.memory.forward(&Tensor::cat(&features, 1)).tanh(), compared)
    }
}

impl AnswerLayers {
    /// The log-probabilities of the answer's first token and of its last, as in BiDAF.
    fn span(&self, map: &Tensor, shape: &Shape) -> [Tensor; 2] {
        let read = self.lstm.forward(map, shape);
        let attended = self.self_attention.forward((&read, shape), (&read, shape), None);
        let (start, modelled) = self.start.forward(&attended, shape);
        let at_start = pool(&start.exp(), &modelled).unsqueeze(1).expand_as(&modelled);
        let features = Tensor::cat(&[&attended, &modelled, &at_start, &(&attended * &at_start)], 2);
        let ends = Tensor::cat(&[self.end_lstm.forward(&features, shape), modelled], 2);
        [start, shape.log_weights(&self.end_score.forward(&ends))]
    }
}
