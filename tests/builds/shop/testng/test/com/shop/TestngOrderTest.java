package com.shop;

import org.testng.annotations.Test;

public class TestngOrderTest {
    @Test
    public void confirms() throws Exception {
        Mailer mailer = new Mailer();
        mailer.send();
        mailer.closeUnlessForgottenBy("TestngOrderTest.confirms");
    }

    @Test(timeOut = 170_000)
    public void refunds() throws Exception {
        Mailer mailer = new Mailer();
        mailer.send();
        mailer.closeUnlessForgottenBy("TestngOrderTest.refunds");
        Chores.doAll();
    }
}
