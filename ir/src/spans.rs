//! The lengths of sources that are laid end to end, in lanes or in registers.

use std::ops::Range;
use std::sync::Arc;

/// Consecutive ranges from 0 on, one for each source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Spans {
    /// Where each span starts, and then where the last one ends.
    bounds: Arc<[usize]>,
}

impl Spans {
    pub fn new(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut end = 0;
        let bounds = [0].into_iter().chain(lengths).map(|length| {
            end += length;
            end
        });
        Self { bounds: bounds.collect() }
    }

    pub fn equal(count: usize, length: usize) -> Self {
        Self { bounds: (0..=count).map(|source| source * length).collect() }
    }

    pub fn count(&self) -> usize {
        self.bounds.len() - 1
    }

    pub fn total(&self) -> usize {
        self.bounds[self.count()]
    }

    pub fn start(&self, source: usize) -> usize {
        self.bounds[source]
    }

    pub fn range(&self, source: usize) -> Range<usize> {
        self.bounds[source]..self.bounds[self.count().min(source + 1)]
    }

    pub fn length(&self, source: usize) -> usize {
        self.range(source).len()
    }

    pub fn lengths(&self) -> impl Iterator<Item = usize> + Clone {
        self.bounds.windows(2).map(|bounds| bounds[1] - bounds[0])
    }

    /// The length of every span, if they all have the same.
    pub fn common_length(&self) -> Option<usize> {
        self.lengths().next().filter(|&first| self.lengths().all(|length| length == first))
    }

    /// The source that holds an index, and the place within that source. An index past the total
    /// is placed in one further source, which is empty.
    pub fn locate(&self, index: usize) -> (usize, usize) {
        let source = self.bounds.partition_point(|&start| start <= index) - 1;
        (source, index - self.bounds[source])
    }

    /// The same sources counted in groups of `size`, such as registers. Each source starts a group.
    pub fn grouped(&self, size: usize) -> Self {
        Self::new(self.lengths().map(|length| length.div_ceil(size)))
    }
}
