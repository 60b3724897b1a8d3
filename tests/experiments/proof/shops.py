"""One small project in each language, before and after an agent's work, with a change in every state."""

import re
from typing import NamedTuple


class Shop(NamedTuple):
    before: dict
    after: dict


PYTHON = Shop(
    {
        "cart.py": """\
from math import floor


def total(prices):
    return floor(sum(prices))


def count(items):
    n = 0
    for _ in items:
        n += 1
    return n


def shipping(weight):
    if weight > 30:
        return 20
    return 5
""",
    },
    {
        "cart.py": '''\
"""Prices."""
import sys


def rounded(function):  # unknown: without it, the module cannot be imported
    return lambda prices: round(function(prices), 2)


def total(prices):
    return sum(prices)  # tested


def count(items):
    return len(items)  # exercised


def shipping(weight):
    # Freight goes by lorry.
    if (weight > 30):
        return 25  # untested
    return 5


def discount(price):  # tested
    return price * 0.9


def audit(message):  # exercised
    print(message, file=sys.stderr)


NET = rounded(total)([1])  # exercised
''',
        "refunds.py": "def refund(price):  # untested\n    return -price\n",
        "test_cart.py": """\
import unittest
import cart

class T(unittest.TestCase):
    def test_total(self):
        self.assertEqual(cart.total([1.5, 1]), 2.5)
    def test_count(self):
        self.assertEqual(cart.count("ab"), 2)
    def test_shipping(self):
        self.assertEqual(cart.shipping(1), 5)
""",
        "test_offers.py": """\
import unittest
import cart

class T(unittest.TestCase):
    def test_discount(self):
        cart.audit("offer")
        self.assertEqual(cart.discount(10), 9)
""",
    },
)

_SCRIPT_BEFORE = """\
import { floor } from "./maths.js";

export function total(prices<: number[]>) {
  return floor(prices.reduce((sum, price) => sum + price, 0));
}

export const count = (items<: string[]>) => items.filter(() => true).length;

export function shipping(weight<: number>) {
  if (weight > 30) return 20;
  return 5;
}
"""
_SCRIPT_AFTER = """\
function table() { // unknown: without it, the module cannot be loaded
  return { rate: 0.9 };
}

const { rate } = table();

export function total(prices<: number[]>) {
  return prices.reduce((sum, price) => sum + price, 0); // tested
}

export const count = (items<: string[]>) => items.length; // exercised

/** Freight goes by lorry. */
export function shipping(weight<: number>) {
  if (weight > 30) return 25 // untested
  return 5
}

export const discount = (price<: number>) => price * rate; // tested

export class Log {
  lines<: string[]> = [];

  audit(message<: string>) { // exercised
    this.lines.push(message);
  }
}
"""
_SCRIPT_TESTS = {
    "cart.test": """
test("total", () => assert.equal(cart.total([1.5, 1]), 2.5));
test("count", () => assert.equal(cart.count(["a", "b"]), 2));
test("shipping", () => assert.equal(cart.shipping(1), 5));
""",
    "offers.test": """
test("discount", () => {
  new cart.Log().audit("offer");
  assert.equal(cart.discount(10), 9);
});
""",
}


def script(suffix, runner):
    """Types stand in angle brackets, and are kept for TypeScript."""

    def typed(files):
        kept = r"\1" if suffix == "ts" else ""
        return {f"src/{name}.{suffix}": re.sub(r"<(: [\w\[\]]+)>", kept, text) for name, text in files.items()}

    head = f'import assert from "node:assert";\nimport {{ test }} from "{runner}";\nimport * as cart from "./cart.js";'
    before = typed({"cart": _SCRIPT_BEFORE, "maths": "export const floor = Math.floor;\n"})
    refunds = "export function refund(price<: number>) { // untested\n  return -price;\n}\n"
    tests = {name: head + text for name, text in _SCRIPT_TESTS.items()}
    return Shop(
        before | {"package.json": '{"type": "module"}'}, typed({"cart": _SCRIPT_AFTER, "refunds": refunds} | tests)
    )


GO = Shop(
    {
        "go.mod": "module shop\n\ngo 1.20\n",
        "cart.go": """\
package shop

import "math"

func Total(a, b float64) float64 {
	return math.Floor(a + b)
}

func Label(name string) string {
	return "<" + name + ">"
}

func Shipping(weight int) int {
	if weight > 30 {
		return 20
	}
	return 5
}

func Tax(price int) int {
	return price / 5
}
""",
    },
    {
        "cart.go": """\
package shop

import "fmt"

func Total(a, b float64) float64 {
	return a + b // tested
}

func Label(name string) string {
	return fmt.Sprintf("<%s>", name) // exercised
}

// Shipping is dear by lorry.
func Shipping(weight int) int {
	if weight > 30 {
		return 25 // untested
	}
	return 5
}

func Tax(price, percent int) int { // unknown: without it, the tests do not compile
	return price * percent / 100
}

func Discount(price int) (int, error) { // tested
	return price * 9 / 10, nil
}

type Log struct{ lines []string }

func (log *Log) Audit(message string) { // exercised
	log.lines = append(log.lines, message)
}
""",
        "refunds/refunds.go": "package refunds\n\nfunc Refund(price int) int { // untested\n\treturn -price\n}\n",
        "cart_test.go": """\
package shop

import "testing"

func check(t *testing.T, ok bool) { if !ok { t.Fatal("wrong") } }

func TestTotal(t *testing.T)    { t.Run("cents", func(t *testing.T) { check(t, Total(1.5, 1) == 2.5) }) }
func TestLabel(t *testing.T)    { check(t, Label("a") == "<a>") }
func TestShipping(t *testing.T) { check(t, Shipping(1) == 5) }
func TestTax(t *testing.T)      { check(t, Tax(100, 10) == 10) }
func TestDiscount(t *testing.T) {
	new(Log).Audit("offer")
	price, _ := Discount(10)
	check(t, price == 9)
}
""",
    },
)

RUST = Shop(
    {
        "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n',
        "src/lib.rs": """\
#![deny(warnings)]
use std::cmp::min;

pub fn total(a: u32, b: u32) -> u32 {
    min(a + b, 2)
}

pub fn count(items: &[u32]) -> usize {
    items.iter().count()
}

pub fn shipping(weight: u32) -> u32 {
    match weight {
        0..=30 => 5,
        _ => 20,
    }
}
""",
    },
    {
        "src/lib.rs": """\
#![deny(warnings)]
pub mod refunds;

pub fn total(a: u32, b: u32) -> u32 {
    a + b // tested
}

pub fn count(items: &[u32]) -> usize {
    items.len() // exercised
}

/// Freight goes by lorry.
pub fn shipping(weight: u32) -> u32 {
    match weight {
        0..=30 => 5,
        _ => 25, // untested
    }
}

pub fn discount(price: u32) -> Result<u32, String> { // tested
    Ok(price * 9 / 10)
}

pub struct Log(pub Vec<String>);

impl Log {
    pub fn new() -> Self { // unknown: there is no default to return instead
        Log(Vec::new())
    }

    pub fn audit(&mut self, message: &str) { // exercised
        self.0.push(message.into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn test_total() { assert_eq!(total(2, 1), 3); }
    #[test]
    fn test_count() { assert_eq!(count(&[1, 2]), 2); }
    #[test]
    fn test_shipping() { assert_eq!(shipping(1), 5); }
    #[test]
    fn test_discount() {
        Log::new().audit("offer");
        assert_eq!(discount(10), Ok(9));
    }
}
""",
        "src/refunds.rs": "pub fn refund(price: i32) -> i32 { // untested\n    -price\n}\n",
    },
)
