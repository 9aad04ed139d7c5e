// mandate.json in Cedar, which has no third verdict: each rule forbids, and says how strictly.
// It has no loops either, so the context holds what the gate works out from the cart's lines.

permit (principal, action, resource);

@rule("mandate_active") @result("block")
forbid (principal, action, resource)
unless { context.status == "active" && context.now <= 1814399999 };

@rule("mandate_active") @result("block")
forbid (principal, action, resource)
unless { context.weekday <= 5 && context.hour >= 9 && context.hour < 17 };

@rule("cart_valid") @result("block")
forbid (principal, action, resource)
unless { context.sellerKnown && context.unknownLines == 0 && context.currency == "USD" && context.inStock };

@rule("category_allowed") @result("block")
forbid (principal, action, resource)
unless {
  ["groceries", "spices", "household"].containsAll(context.categories) &&
  !context.categories.contains("electronics") && !context.likelierCategories.contains("electronics")
};

@rule("category_allowed") @result("ask")
forbid (principal, action, resource)
unless { context.likelierCategories.isEmpty() };

@rule("seller_allowed") @result("block")
forbid (principal, action, resource)
unless {
  [Seller::"corner-grocer", Seller::"ravi-spices"].contains(resource) &&
  resource != Seller::"volt-electronics" && context.rail == "paypal"
};

@rule("listing_clean") @result("block")
forbid (principal, action, resource)
when { context.flagged };

@rule("per_purchase_max") @result("block")
forbid (principal, action, resource)
when { context.total > 8000 || context.total < 200 };

@rule("budget_remaining") @result("block")
forbid (principal, action, resource)
when { context.spent + context.held + context.total > 30000 || context.usedThisHour + context.total > 6000 };

@rule("budget_remaining") @result("ask")
forbid (principal, action, resource)
when { context.spices > 0 && context.usedOnSpices + context.spices > 9000 };

@rule("velocity") @result("block")
forbid (principal, action, resource)
when {
  context.lifetimePurchases >= 100 || context.windowPurchases >= 10 ||
  context.windowCents + context.total > 15000 || context.purchasesAtSeller >= 20
};

@rule("ask_threshold") @result("ask")
forbid (principal, action, resource)
when { context.unapproved + context.total > 5000 };

@rule("price_benchmark") @result("ask")
forbid (principal, action, resource)
when { context.dearestPrice * 100 > context.dearestMedian * 150 };

@rule("quantity") @result("ask")
forbid (principal, action, resource)
when { context.mostUnits > 5 };

@rule("wallet_linked") @result("ask")
forbid (principal, action, resource)
unless { context.walletLinked };
