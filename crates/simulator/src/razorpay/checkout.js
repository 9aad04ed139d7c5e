// Stands in for Razorpay's checkout.js: the same constructor, over the simulator's own form.

/** @typedef {{ order_id: string, handler: (answer: Record<string, string>) => void }} Options */

class SimulatedCheckout {
  /** @param {Options} options */
  constructor(options) {
    this.options = options;
  }

  open() {
    const { order_id, handler } = this.options;
    const dialog = document.createElement("dialog");
    const frame = document.createElement("iframe");
    dialog.ariaLabel = frame.title = "Razorpay simulator";
    dialog.style.cssText = "margin:auto;width:min(30rem,94vw);max-width:none;border-radius:1rem";
    frame.style.cssText = "display:block;width:100%;height:min(35rem,88vh)";
    frame.src = `/simulator/razorpay/checkout?${new URLSearchParams({ order_id })}`;
    frame.addEventListener("load", () => {
      const page = frame.contentDocument;
      page?.querySelector("[data-close]")?.addEventListener("click", () => dialog.close());
      const { payment, signature } = page?.getElementById("callback")?.dataset ?? {};
      if (!payment || !signature) return;
      dialog.close();
      handler({
        razorpay_order_id: order_id,
        razorpay_payment_id: payment,
        razorpay_signature: signature,
      });
    });
    dialog.addEventListener("close", () => dialog.remove());
    dialog.append(frame);
    document.body.append(dialog);
    dialog.showModal();
  }
}

Object.assign(window, { Razorpay: SimulatedCheckout });
