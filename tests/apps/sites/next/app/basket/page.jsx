export default function Basket() {
  return (
    <form action="/receipt">
      <label>
        Coupon <input name="coupon" />
      </label>
      <button>Check out</button>
    </form>
  );
}
