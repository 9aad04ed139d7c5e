//! Resources as Razorpay writes them. Empty `notes` are a list, and absent values are null.

use serde_json::{Value, json};

use super::order::{Order, Payment, PaymentStatus, Refund, RefundStatus};

pub fn order(order: &Order) -> Value {
    let (status, paid) = match order.captured() {
        Some(_) => ("paid", order.amount),
        None if order.payments.is_empty() => ("created", 0),
        None => ("attempted", 0),
    };
    json!({
        "id": order.id, "entity": "order", "amount": order.amount, "amount_paid": paid,
        "amount_due": order.amount - paid, "currency": "INR", "receipt": order.receipt,
        "status": status, "attempts": order.payments.len(), "notes": [],
        "created_at": order.created_at,
    })
}

pub fn payment(order: &Order, payment: &Payment) -> Value {
    let refunded = order.refunded(&[RefundStatus::Pending, RefundStatus::Processed]);
    let (status, refunded) = match payment.status {
        PaymentStatus::Failed => ("failed", 0),
        PaymentStatus::Authorised => ("authorized", 0),
        PaymentStatus::Lapsed => ("refunded", order.amount),
        PaymentStatus::Captured if refunded == order.amount => ("refunded", refunded),
        PaymentStatus::Captured => ("captured", refunded),
    };
    let captured = payment.status == PaymentStatus::Captured;
    json!({
        "id": payment.id, "entity": "payment", "order_id": order.id, "amount": order.amount,
        "currency": "INR", "status": status, "captured": captured, "method": "upi",
        "amount_refunded": refunded, "fee": captured.then(|| order.fee()), "notes": [],
        "description": "A \"simulated\" payment, UPI/test", "created_at": payment.created_at,
    })
}

pub fn refund(refund: &Refund) -> Value {
    json!({
        "id": refund.id, "entity": "refund", "payment_id": refund.payment_id,
        "amount": refund.amount, "currency": "INR", "receipt": refund.request.receipt,
        "status": refund.status, "notes": [], "created_at": refund.created_at,
    })
}

pub fn collection(items: Vec<Value>) -> Value {
    json!({ "entity": "collection", "count": items.len(), "items": items })
}
