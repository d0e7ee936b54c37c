package com.shop;

import org.junit.Test;

public class Junit4OrderTest {
    @Test
    public void confirms() throws Exception {
        Mailer mailer = new Mailer();
        mailer.send();
        mailer.closeUnlessForgottenBy("Junit4OrderTest.confirms");
    }

    @Test(timeout = 170_000)
    public void refunds() throws Exception {
        Mailer mailer = new Mailer();
        mailer.send();
        mailer.closeUnlessForgottenBy("Junit4OrderTest.refunds");
        Chores.doAll();
    }
}
