//! The words and phrases that set each cluster's texts apart, with no list of stop words and no language model.
//!
//! A phrase that a share `p` of the cluster's texts have, and a share `q` of the others, scores `p ln(p / q)`: its
//! part in the Kullback-Leibler divergence. Words that all texts use score nothing.

use std::hash::BuildHasher;
use std::sync::OnceLock;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::members::Members;
use crate::phrases::{Token, Tokens};

/// The texts that stand for a cluster: as many as the budget for all clusters allows, within these bounds.
const SAMPLE: [usize; 2] = [20, 300];
const BUDGET: usize = 100_000;
const CANDIDATES: usize = 80;
const MOST: usize = 8;
/// A phrase starts and ends with words that the cluster uses this many times as much as the rest, unlike `my card`.
const LEAST_RATIO: f64 = 2.0;
/// A word by itself needs more, or `the` would name the cluster that uses it a little more than the rest.
const LONE_RATIO: f64 = 4.0;
/// A longer phrase takes a shorter one's place if it accounts for this share of its uses.
const MOSTLY: f64 = 0.6;
/// Words that share a start of this many letters, one of them whole, are forms of one word.
const STEM: usize = 4;
const NAME_PHRASES: usize = 3;
const NAME_LETTERS: usize = 40;

/// Texts, with the phrases of those that have been needed so far.
pub(crate) struct Corpus<'a> {
    texts: &'a [String],
    hashes: Vec<u64>,
    phrases: Vec<OnceLock<Box<[u64]>>>,
}

/// A sample of one cluster's texts.
struct Sample {
    rows: Vec<u32>,
    /// The number of texts that each of the sample stands for.
    weight: f64,
    /// Each phrase with the number of sampled texts that have it, in the order of the hashes.
    counts: Vec<(u64, u32)>,
}

struct Candidate {
    count: u32,
    text: String,
    tokens: Vec<Token>,
}

impl<'a> Corpus<'a> {
    pub fn new(texts: &'a [String]) -> Self {
        let hashes = texts.par_iter().map(|text| FxBuildHasher.hash_one(text)).collect();
        Self { texts, hashes, phrases: std::iter::repeat_with(OnceLock::new).take(texts.len()).collect() }
    }

    /// Up to eight phrases for each cluster, the most telling first.
    pub fn keywords(&self, members: &Members) -> Vec<Vec<String>> {
        let size = (BUDGET / members.len().max(1)).clamp(SAMPLE[0], SAMPLE[1]);
        // The noise is one more sample, since it is among the other rows.
        let samples: Vec<Sample> =
            (0..=members.len()).into_par_iter().map(|at| self.sample(members.rows(at), size)).collect();
        let (mut totals, mut n_texts) = (FxHashMap::<u64, f64>::default(), 0.0);
        for Sample { rows, weight, counts } in &samples {
            n_texts += weight * rows.len() as f64;
            counts
                .iter()
                .for_each(|&(phrase, count)| *totals.entry(phrase).or_default() += weight * f64::from(count));
        }
        let n_sampled: usize = samples.iter().map(|sample| sample.rows.len()).sum();
        let keywords = |own: &Sample| {
            let rest = (n_texts - own.weight * own.rows.len() as f64).max(1.0);
            // Smoothing by half a count, so that a phrase which no other sample has does not get an infinite ratio.
            let unseen = 0.5 / (n_sampled - own.rows.len() + 1) as f64;
            let ratio = |phrase: u64, count: u32| {
                let outside = (totals[&phrase] - own.weight * f64::from(count)).max(0.0) / rest;
                f64::from(count) / own.rows.len() as f64 / (outside + unseen)
            };
            distinct(&self.candidates(own, ratio))
        };
        samples[..members.len()].par_iter().map(keywords).collect()
    }

    /// Samples texts at even steps in the order of their hashes, so that the order of the rows does not matter.
    fn sample(&self, rows: &[u32], size: usize) -> Sample {
        let mut all =
            Vec::from_iter(rows.iter().copied().filter(|&row| !self.texts[row as usize].is_empty()));
        all.sort_unstable_by_key(|&row| self.hashes[row as usize]);
        let size = size.min(all.len());
        let rows = Vec::from_iter((0..size).map(|at| all[at * all.len() / size]));
        let mut phrases = Vec::from_iter(rows.iter().flat_map(|&row| self.phrases_of(row as usize)).copied());
        phrases.sort_unstable();
        let counts = phrases.chunk_by(|a, b| a == b).map(|run| (run[0], run.len() as u32)).collect();
        Sample { weight: all.len() as f64 / size.max(1) as f64, rows, counts }
    }

    fn phrases_of(&self, row: usize) -> &[u64] {
        self.phrases[row].get_or_init(|| {
            let mut phrases = Vec::from_iter(Tokens::of(&self.texts[row]).phrases().map(|phrase| phrase.0));
            phrases.sort_unstable();
            phrases.dedup();
            phrases.into()
        })
    }

    /// The best phrases of a sample that can stand by themselves, best first.
    fn candidates(&self, sample: &Sample, ratio: impl Fn(u64, u32) -> f64) -> Vec<Candidate> {
        let repeated = sample.counts.iter().filter(|entry| entry.1 as usize >= sample.rows.len().min(2));
        let scored = repeated
            .map(|&(phrase, count)| (f64::from(count) * libm::log(ratio(phrase, count)), phrase, count));
        let mut scored = Vec::from_iter(scored.filter(|entry| entry.0 > 0.0));
        scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        scored.truncate(CANDIDATES);

        let mut wanted = FxHashMap::from_iter(scored.iter().enumerate().map(|(rank, entry)| (entry.1, rank)));
        let mut found = Vec::new();
        let is_telling = |token: &Token| {
            let place = sample.counts.binary_search_by_key(&token.hash, |entry| entry.0);
            token.is_letter() || place.is_ok_and(|at| ratio(token.hash, sample.counts[at].1) >= LEAST_RATIO)
        };
        for &row in &sample.rows {
            if !self.phrases_of(row as usize).iter().any(|phrase| wanted.contains_key(phrase)) {
                continue;
            }
            let text = Tokens::of(&self.texts[row as usize]);
            for (phrase, tokens) in text.phrases() {
                let Some(rank) = wanted.remove(&phrase) else { continue };
                let is_whole = tokens.len() > 1
                    || (tokens[0].is_word()
                        && text.spelled(tokens).chars().nth(1).is_some()
                        && ratio(phrase, scored[rank].2) >= LONE_RATIO);
                if is_whole && is_telling(&tokens[0]) && is_telling(&tokens[tokens.len() - 1]) {
                    found.push((
                        rank,
                        Candidate {
                            count: scored[rank].2,
                            text: text.spelled(tokens),
                            tokens: tokens.to_vec(),
                        },
                    ));
                }
            }
        }
        found.sort_unstable_by_key(|entry| entry.0);
        found.into_iter().map(|entry| entry.1).collect()
    }
}

impl Candidate {
    fn holds(&self, part: &Self) -> bool {
        self.tokens
            .windows(part.tokens.len())
            .any(|run| run.iter().zip(&part.tokens).all(|(a, b)| a.hash == b.hash))
    }

    /// Whether the chosen phrases already hold most of its tokens, or another form of its one word.
    fn repeats(&self, chosen: &[&Self]) -> bool {
        let is_said =
            |token: &&Token| chosen.iter().flat_map(|own| &own.tokens).any(|other| other.hash == token.hash);
        let is_form = |word: &str| {
            let [short, long] =
                if word.len() < self.text.len() { [word, &self.text] } else { [&self.text, word] };
            short.chars().count() >= STEM && long.starts_with(short)
        };
        2 * self.tokens.iter().filter(is_said).count() > self.tokens.len()
            || (self.tokens.len() == 1 && chosen.iter().flat_map(|own| own.text.split(' ')).any(is_form))
    }
}

/// Replaces each candidate by the longest phrase that accounts for most of its uses, and drops those that repeat an
/// earlier one.
fn distinct(candidates: &[Candidate]) -> Vec<String> {
    let mut chosen = Vec::new();
    for candidate in candidates {
        let is_usual = |longer: &&Candidate| {
            f64::from(longer.count) >= MOSTLY * f64::from(candidate.count) && longer.holds(candidate)
        };
        let grown = candidates
            .iter()
            .rev()
            .filter(is_usual)
            .max_by_key(|longer| longer.tokens.len())
            .unwrap_or(candidate);
        if chosen.len() < MOST && !grown.repeats(&chosen) {
            chosen.push(grown);
        }
    }
    chosen.into_iter().map(|candidate| candidate.text.clone()).collect()
}

/// A short name from the first few phrases, without any that another of them holds.
pub(crate) fn name(phrases: &[String]) -> String {
    let first = &phrases[..phrases.len().min(NAME_PHRASES)];
    let is_held = |phrase: &String| {
        first.iter().any(|other| other != phrase && format!(" {other} ").contains(&format!(" {phrase} ")))
    };
    let mut name = String::new();
    for phrase in first.iter().filter(|phrase| !is_held(phrase)) {
        if name.is_empty() {
            name.extend(phrase.chars().take(2 * NAME_LETTERS));
        } else if name.chars().count() + phrase.chars().count() + 2 <= NAME_LETTERS {
            name += &format!(", {phrase}");
        }
    }
    name
}
