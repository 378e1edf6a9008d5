"use client";
import { useEffect, useState } from "react";

const COUPONS = { SPRING: { percent: 10 } };

export default function Receipt() {
  const [coupon, setCoupon] = useState();
  const [total, setTotal] = useState();
  useEffect(() => setCoupon(new URLSearchParams(location.search).get("coupon")), []);
  const addUp = () => setTotal(100 - (COUPONS[coupon]?.percent ?? 0));
  return (
    <main>
      <button disabled={!coupon} onClick={addUp}>
        Show total
      </button>
      <output>{total}</output>
    </main>
  );
}
