//! Disjoint sets of indices.

#[derive(Debug, Clone)]
pub(crate) struct UnionFind {
    /// A parent, or minus the size of the set at its root.
    links: Vec<i32>,
}

impl UnionFind {
    pub fn new(len: usize) -> Self {
        Self { links: vec![-1; len] }
    }

    #[inline]
    pub fn find(&mut self, mut index: u32) -> u32 {
        while let Ok(parent) = u32::try_from(self.links[index as usize]) {
            let Ok(grandparent) = u32::try_from(self.links[parent as usize]) else { return parent };
            self.links[index as usize] = grandparent as i32;
            index = grandparent;
        }
        index
    }

    /// Joins the sets of `a` and `b`. Unless they were one already, returns the root that stays, which
    /// is the larger set's, and the root that goes.
    #[inline]
    pub fn unite(&mut self, a: u32, b: u32) -> Option<(u32, u32)> {
        let (a, b) = (self.find(a), self.find(b));
        if a == b {
            return None;
        }
        let (kept, gone) = if self.links[a as usize] <= self.links[b as usize] { (a, b) } else { (b, a) };
        self.links[kept as usize] += self.links[gone as usize];
        self.links[gone as usize] = kept as i32;
        Some((kept, gone))
    }

    /// Numbers the sets in the order of their first members. Returns each index's number, and the count.
    pub fn numbering(&mut self) -> (Vec<u32>, usize) {
        self.numbering_where(|_| true)
    }

    /// Like `numbering`, but gives `u32::MAX` to indices that `counts` rejects, which must be whole sets.
    pub fn numbering_where(&mut self, counts: impl Fn(u32) -> bool) -> (Vec<u32>, usize) {
        let (mut numbers, mut count) = (vec![u32::MAX; self.links.len()], 0);
        for index in (0..numbers.len()).filter(|&index| counts(index as u32)) {
            let root = self.find(index as u32) as usize;
            if numbers[root] == u32::MAX {
                (numbers[root], count) = (count, count + 1);
            }
            numbers[index] = numbers[root];
        }
        (numbers, count as usize)
    }
}
