//! Finds the ends of records on which every reader agrees.
//!
//! Engines differ over a misplaced quote, and a shard that ends where one of them is inside a field
//! would not load in it.

use recspan_core::{Ends, Framer, Framing, Kernel, QuoteStyle, State};

pub(super) struct Readers {
    own: Framer,
    pub state: State,
    /// Those with other styles of quoting. There are none if the engine is known.
    others: Vec<(Framer, State)>,
    has_escape: bool,
    /// The last chunk's shared ends, if the others had to read it.
    shared: Option<Vec<u16>>,
    /// Whether the readers have cut any record differently so far.
    pub have_differed: bool,
}

impl Readers {
    /// They start at `offset`, where a record does.
    pub fn new(framing: &Framing, knows_engine: bool, offset: u64) -> Self {
        let state = State::at(framing, offset);
        let dialect = framing
            .dialect()
            .filter(|dialect| dialect.has_quotes() && !knows_engine);
        let is_other = |style: &QuoteStyle| dialect.is_some_and(|own| own.style() != *style);
        let framer = |style| {
            (
                Framer::new(&framing.in_style(style), Kernel::default()),
                state,
            )
        };
        Self {
            own: Framer::new(framing, Kernel::default()),
            state,
            others: QuoteStyle::ALL
                .into_iter()
                .filter(is_other)
                .map(framer)
                .collect(),
            has_escape: dialect.is_some_and(|dialect| dialect.escape().is_some()),
            shared: None,
            have_differed: false,
        }
    }

    /// Frames a chunk from the front of `bytes`, and tells its length.
    pub fn frame(&mut self, bytes: &[u8]) -> usize {
        let is_in_step = self.others.iter().all(|other| other.1 == self.state);
        let chunk = &bytes[..self.own.frame(&mut self.state, bytes)];
        self.shared = None;
        // All styles read sound quotes alike. A last space may come before a quote.
        let is_plain = || {
            self.own.stray_quotes().next().is_none() && !chunk.ends_with(b" ") && !self.has_escape
        };
        if self.others.is_empty() || is_in_step && is_plain() {
            self.others
                .iter_mut()
                .for_each(|other| other.1 = self.state);
            return chunk.len();
        }
        let own = self.own.ends().positions();
        let shared = self.shared.insert(own.to_vec());
        for (framer, state) in &mut self.others {
            framer.frame(state, chunk);
            let theirs = framer.ends().positions();
            if theirs != own {
                self.have_differed = true;
                shared.retain(|end| theirs.binary_search(end).is_ok());
            }
        }
        chunk.len()
    }

    /// The records that end in the last chunk, as the dialect itself has them.
    pub fn ends(&self) -> &Ends {
        self.own.ends()
    }

    /// Those of their ends at which a shard may end.
    pub fn cuts(&self) -> &[u16] {
        self.shared.as_deref().unwrap_or(self.ends().positions())
    }
}
